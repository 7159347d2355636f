"""The shapes of rigid bodies. rapier3d is imported only when one is made."""
