python3 -m gaugelog audit holm-bridge
