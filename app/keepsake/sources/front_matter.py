"""The YAML properties at the top of a Markdown note."""

import re

from keepsake.sources.file import Unreadable

MAX_DEPTH = 50

Properties = dict[str, list[str]]

_TEMPLATE_PLACEHOLDER = re.compile(r"\{\{[^{}\n]*\}\}|<%[^<>\n]*%>")
_NULLS = {"", "~", "null", "Null", "NULL"}


def parse(front_matter: str) -> Properties:
    """Map each property's lower-case name to all the values under it, spelled as written.

    Reading events rather than a document keeps "No" and "1.10" as text, flattens the lists that
    unquoted wikilinks turn into, and never expands an alias.
    """
    import yaml

    properties: Properties = {}
    values: list[str] | None = None
    depth = 0
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        for event in yaml.parse(_TEMPLATE_PLACEHOLDER.sub("", front_matter), loader):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            elif isinstance(event, yaml.ScalarEvent):
                if values is None:
                    values = properties.setdefault(event.value.lower(), [])
                    continue
                if event.value.strip() not in _NULLS:
                    values.append(event.value.strip())
            if depth == 1:
                values = None
            elif depth > MAX_DEPTH:
                raise Unreadable(f"The front matter is nested more than {MAX_DEPTH} levels deep.")
    except yaml.YAMLError as error:
        reason = getattr(error, "problem", None) or "it holds a control character"
        raise Unreadable(
            f"The front matter is not valid YAML: {reason}. A value may need quotes."
        ) from error
    return properties
