"""The table in the browser. The server steps the engine, and the page only draws it."""
