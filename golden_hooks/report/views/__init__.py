"""How each kind of content is shown. A view never decides a verdict."""
