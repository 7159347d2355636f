"""The triangle tree, and exact tests of capsules and rays against it."""
