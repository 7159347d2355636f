# `make docs` builds the manual into site/. `.venv/bin/mkdocs serve` shows it, with its search.
site_name: footwork
site_description: Character movement for Python
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
exclude_docs: |
  /*.py
  __pycache__/
hooks:
  - docs/site_hooks.py
watch: [README.md, CHANGELOG.md, examples]

theme:
  name: material
  font: false # The theme would fetch its fonts from another host.
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - search.highlight
extra_css: [site.css]
plugins:
  - search:
      separator: '[\s\-.,:=()\[\]]+' # So that "raycast" finds `World.raycast`.
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

not_in_nav: /examples/
nav:
  - Start:
      - Overview: index.md
      - installing.md
      - changelog.md
  - Tutorials:
      - tutorials/first-game.md
      - tutorials/crowd-study.md
      - tutorials/capture-to-character.md
      - tutorials/coop-game.md
  - Topics:
      - Moving:
          - topics/characters.md
          - topics/movement.md
          - topics/modes.md
          - topics/acrobatics.md
      - The world:
          - topics/levels.md
          - topics/scene.md
          - topics/worlds.md
          - topics/props.md
          - topics/markup.md
      - Animating:
          - topics/animation.md
          - topics/own-characters.md
          - topics/posing.md
          - topics/matching.md
      - Making a game:
          - topics/input.md
          - topics/camera.md
          - topics/engines.md
          - topics/networking.md
      - Agents and crowds:
          - topics/navigation.md
          - topics/learning.md
          - topics/gpu.md
      - Tools:
          - topics/playing.md
          - topics/lab.md
          - topics/fitting.md
          - topics/playtesting.md
          - topics/debugging.md
  - Reference:
      - reference/settings.md
      - reference/command-line.md
      - reference/limits.md
      - reference/performance.md
      - reference/protocol.md
      - Python API:
          - Overview: reference/api/index.md
          - reference/api/footwork.md
          - reference/api/footwork.animation.md
          - reference/api/footwork.matching.md
          - reference/api/footwork.modes.md
          - reference/api/footwork.navigation.md
          - reference/api/footwork.net.md
          - reference/api/footwork.playtest.md
          - reference/api/footwork.testing.md
          - reference/api/footwork.integrations.gymnasium.md
          - reference/api/footwork.integrations.panda3d.md
          - reference/api/footwork.integrations.pettingzoo.md
          - reference/api/footwork.integrations.ursina.md
  - Internals:
      - internals/architecture.md
      - internals/thresholds.md
