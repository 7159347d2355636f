// Runs in the browser at each connection. It sees that nothing hides the scene.
// `given` holds the ids of the two panels.

const viser = window.__viserMutable;

// viser lets a see-through face hide the see-through things that are drawn after it. The backs of
// a room's walls would hide a capsule in it, and water one that swims.
viser.scene.onBeforeRender = () =>
  viser.scene.traverseVisible(({ material }) => {
    if (material?.transparent) material.depthWrite = false;
  });

// The panels are placed here and not by the lab, as each browser has a width of its own.
// The count makes a placement new to viser, so one that is repeated leaves a moved panel alone.
window.labLayout ??= { narrow: matchMedia("(width < 1200px)"), count: 0 };
const layout = window.labLayout;

function placePanels() {
  const below = { kind: "split", anchor_uuid: given.controls, side: "below" };
  const isNarrow = layout.narrow.matches;
  const messages = [
    [given.controls, { kind: "edge", edge: "left" }, 350],
    [given.results, isNarrow ? below : { kind: "edge", edge: "right" }, isNarrow ? 350 : 400],
  ].flatMap(([uuid, position, width]) => [
    { type: "GuiSetPanelPositionMessage", uuid, position },
    { type: "GuiSetPanelWidthMessage", uuid, width },
  ]);
  for (const [index, message] of messages.entries()) {
    const counter = layout.count * messages.length + index;
    viser.messageQueue.push({ ...message, counter, run_id: "lab" });
  }
  // At once, or the panels would first be drawn floating, and then be made anew.
  queueMicrotask(viser.drainMessageQueue);
  viser.requestRender();
}

layout.narrow.onchange = () => {
  layout.count += 1;
  placePanels();
};
placePanels();
