"""Quotation marks in CSV text. Polars needs each to open or close a cell, and people's text has others."""

import re

_QUOTED = rb'"(?:[^"]++|"")*+"'


def with_regular_quotes(content: bytes, separator: str) -> bytes:
    """A mark that does not enclose a whole cell, as in `5" disk`, becomes part of the cell's text."""
    if b'"' not in content:
        return content
    ends = re.escape(separator).encode() + rb"\r\n"
    start, end = rb"(?:(?<![^%b])|(?<=\A\xef\xbb\xbf))" % ends, rb"(?![^%b])" % ends
    if re.fullmatch(rb'(?:[^"]*+%b%b%b)*+[^"]*+' % (start, _QUOTED, end), content):
        return content
    cell = rb'%b(?: *+(%b) *+%b|(?!\xef\xbb\xbf)([^"%b]*+"[^%b]*+))' % (start, _QUOTED, end, ends, ends)
    return re.sub(cell, lambda found: found[1] or b'"%b"' % found[2].replace(b'"', b'""'), content)
