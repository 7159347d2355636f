"""Named starting points for settings. Each lists what it changes from the declared defaults."""

import math
from typing import Any

PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "smooth": {},
    # What `footwork fit` gives for the takes that PURPOSES credits. A test keeps the two alike.
    "realistic": {
        "walk": {
            "max_speed": 4.14,
            "acceleration": 3.35,
            "turn_strength": 6.57,
            "acceleration_halflife": 0.476,
            "deceleration_halflife": 0.785,
            "acceleration_compensation": 0.0,
            "rotation_halflife": 0.535,
        },
    },
    "responsive": {
        "walk": {
            "max_speed": 4.0,
            "acceleration": 6.0,
            "deceleration": 8.0,
            "turn_strength": 4.0,
            "acceleration_halflife": 0.2,
            "deceleration_halflife": 0.3,
            "acceleration_compensation": 0.0,
            "rotation_halflife": 0.3,
        },
    },
    "arcade": {
        "walk": {
            "max_speed": 7.0,
            "acceleration": 40.0,
            "deceleration": 50.0,
            "directional_acceleration": 0.5,
            "turn_strength": 12.0,
            "acceleration_halflife": 0.03,
            "deceleration_halflife": 0.02,
            "rotation_halflife": 0.06,
        },
        "jump": {"speed": 9.0, "release_factor": 0.4, "coyote_time": 0.12, "buffer_time": 0.15},
        "fall": {"gravity_scale": 2.2, "air_control": 0.7, "air_braking": 0.3},
    },
    "spring": {
        "walk": {
            # Far more than the springs can use, yet finite, so that air control stays gradual.
            "acceleration": 1000.0,
            "deceleration": 1000.0,
            "turn_strength": 0.0,
            "acceleration_halflife": 0.2,
            "deceleration_halflife": 0.2,
            "acceleration_compensation": 0.0,
            "rotation_halflife": 0.2,
            "rotation_double_spring": False,
        },
        "fall": {"air_control": 0.005},
    },
    "classic": {
        "walk": {
            "model": "classic",
            "max_speed": 6.0,
            "acceleration": 20.48,
            "deceleration": 20.48,
            "rotation_halflife": 0.08,
            "rotation_double_spring": False,
        },
        "jump": {"speed": 4.2, "coyote_time": 0.0, "buffer_time": 0.0},
        "fall": {"air_control": 0.05},
    },
    "pedestrian": {
        "capsule": {"radius": 0.2, "height": 1.75, "solid": True},
        "walk": {
            "max_speed": 1.34,
            "acceleration": 6.0,
            "deceleration": 8.0,
            "turn_strength": 6.0,
            "acceleration_halflife": 0.05,
            "deceleration_halflife": 0.03,
            "rotation_halflife": 0.25,
            "step_height": 0.3,
            "speed_along_slope": True,
        },
        "jump": {"speed": 0.0},
        "mantle": {"max_height": 0.0},
    },
    "instant": {
        "capsule": {"tilt_speed": math.inf},
        "fly": {"acceleration": math.inf},
        "walk": {
            "acceleration": math.inf,
            "deceleration": math.inf,
            "turn_strength": 0.0,
            "acceleration_halflife": 0.0,
            "deceleration_halflife": 0.0,
            "rotation_halflife": 0.0,
        },
        "jump": {"coyote_time": 0.0, "buffer_time": 0.0},
        "mantle": {"max_height": 0.0},
        "fall": {"air_control": 1.0, "air_braking": 1.0, "max_speed": math.inf},
    },
}

PURPOSES = {
    "smooth": "The defaults: S-shaped starts and stops, quick enough for a game.",
    "realistic": "As gentle as a real person. Fitted to the Male1 takes of the Open Motion "
    "Project by ACCAD at The Ohio State University (CC BY 3.0).",
    "responsive": "Quick enough for a game, and gentle enough for motion capture to follow. It "
    "stops from a walk in 0.7 m.",
    "arcade": "Fast and sharp, with a high, quick jump.",
    "spring": "Velocity follows the stick by a plain spring.",
    "classic": "Friction and braking.",
    "pedestrian": "A solid person who walks at 1.34 m/s and never jumps. For crowds that a "
    "navigator steers.",
    "instant": "The stick is the velocity, in the air too. For grid-like agents and tests.",
}
