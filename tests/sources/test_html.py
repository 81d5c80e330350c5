from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.sources.html import html_to_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>T</title><style>p{}</style><p>A</p><script>x</script><p>B<!-- c -->", "A\n\nB"),
        ("un<b>believ</b>able\n   &amp;&nbsp;true", "unbelievable & true"),
        ("<div>A</div><div>B<br>C</div><div><br></div><div>D</div>", "A\nB\nC\n\nD"),
        ("<table><tr><td>Seat</td><td>14C</td><tr><td>Gate<td>9", "Seat 14C\nGate 9"),
        ("<ul><li>A<li>B</ul>", "- A\n- B"),
        ("<pre>A\n<b>B</b> &lt;c&gt;</pre>", "A\nB <c>"),
        ("A<blockquote>B<blockquote>C</blockquote></blockquote>D", "A\n> B\n> > C\nD"),
        ("Sale &zwnj;&nbsp;&zwnj;&nbsp;&#847; now", "Sale now"),
        ("", ""),
    ],
)
def test_layout(html, text):
    assert html_to_text(html) == text


words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)


@given(st.lists(st.tuples(st.sampled_from(["div", "p", "h2", "pre"]), words)))
def test_blocks_keep_their_words_apart_and_in_order(blocks):
    html = "".join(f"<{tag}>{escape(word)}</{tag}>" for tag, word in blocks)
    assert html_to_text(html).split() == [word for _, word in blocks]


def test_every_kind_of_block_starts_a_line():
    html = "<header>One</header><article>Two<figcaption>Three</figcaption>Four</article>"
    assert html_to_text(html) == "One\nTwo\nThree\nFour"
