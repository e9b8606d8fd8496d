"""What a topic asks for: its columns, units and rules, and how a cell is read under them."""
