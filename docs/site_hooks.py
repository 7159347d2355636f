"""Gives the site the files that the manual links to outside `docs`, as pages of their own."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
TOP_PAGES = {"index.md": "README.md", "changelog.md": "CHANGELOG.md"}
UNSEARCHED = "---\nsearch: {exclude: true}\n---\n"


def on_files(files, config):
    pages = {
        name: (ROOT / source).read_text("utf-8").replace("](docs/", "](")
        for name, source in TOP_PAGES.items()
    }
    for example in sorted(ROOT.glob("examples/*.py")):
        code = example.read_text("utf-8")
        text = f"{UNSEARCHED}# {example.name}\n\n```python\n{code}```\n"
        pages[f"examples/{example.name}.md"] = text
    for name, text in pages.items():
        files.append(File.generated(config, name, content=text))
    return files


def on_page_markdown(markdown, **_):
    for name, source in TOP_PAGES.items():
        markdown = markdown.replace(f"]({source}", f"]({name}")
    return re.sub(r"\]\(\.\./(\.\./examples/\w+\.py)\)", r"](\1.md)", markdown)
