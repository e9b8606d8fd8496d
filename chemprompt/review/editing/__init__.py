"""Tables that are edited and not yet confirmed: where they are kept, and how two are merged."""
