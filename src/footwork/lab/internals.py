"""All that the lab needs of viser beyond its public interface. The scripts are its other half."""

import json
from collections.abc import Callable
from importlib import resources
from typing import Any

import viser
import websockets.asyncio.server
from viser import _messages

from footwork.errors import FootworkError
from footwork.lab.access import Responder


def start_server(
    host: str, port: int, guard: Callable[[Responder], Responder]
) -> viser.ViserServer:
    """viser has no hook for requests, so `guard` goes into its call to websockets.

    It is thus in place before the port opens.
    """
    module: Any = websockets.asyncio.server
    serve, is_guarded = module.serve, False

    def serve_guarded(*arguments: Any, process_request: Responder, **options: Any) -> Any:
        nonlocal is_guarded
        is_guarded = True
        return serve(*arguments, process_request=guard(process_request), **options)

    module.serve = serve_guarded
    try:
        server = viser.ViserServer(host, port, label="footwork lab", verbose=False)
    finally:
        module.serve = serve
    if not is_guarded:
        server.stop()
        raise FootworkError(f"the lab cannot keep other sites out of viser {viser.__version__}")
    return server


def add_script(server: viser.ViserServer, name: str, **given: str) -> None:
    """Each browser runs it whenever it connects."""
    source = resources.files("footwork.lab").joinpath(name).read_text("utf-8")
    message = _messages.RunJavascriptMessage(f"const given = {json.dumps(given)};\n{source}")
    server._websock_server.queue_message(message)


def on_input(server: viser.ViserServer, heard: Callable[[Any, Any], None]) -> None:
    """Call `heard` with a control and each value that a browser sends for it, in order.

    viser's own callbacks are not told the value. They must read it from the control, where the
    lab's thread may have just put another, and they are not called if it had put the same.
    """

    def receive(_: object, message: _messages.GuiUpdateMessage) -> None:
        control = server.gui._gui_input_handle_from_uuid.get(message.uuid)
        if control is not None and "value" in message.updates:
            heard(control, type(control.value)(message.updates["value"]))

    server._websock_server.register_handler(_messages.GuiUpdateMessage, receive)


def id_of(control: Any) -> str:
    """By which the browser knows it."""
    return str(control._impl.uuid)


def id_of_panel(panel: viser.PanelHandle | viser.MainPanelHandle) -> str:
    return panel._placement_uuid


def echo(server: viser.ViserServer, control: Any) -> None:
    """Send a control's value to every browser. viser leaves out the one that it came from."""
    update = _messages.GuiUpdateMessage(id_of(control), {"value": control.value})
    server._websock_server.queue_message(update)
