package page

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxLinkBytes = 2000
	// maxLinksBytes keeps many links on a long base from swelling the text.
	maxLinksBytes = 4 << 20
)

// HTML gives the text of a UTF-8 page, with Markdown for headings, lists,
// tables, code and links. It builds no tree, so its time is linear whatever the
// nesting. Call it only in a parser's child; from elsewhere, use Extract.
func HTML(page io.Reader, baseURL string) (string, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return "", err
	}
	c := converter{tokens: html.NewTokenizer(page), base: base}
	for {
		switch kind := c.tokens.Next(); kind {
		case html.ErrorToken:
			if err := c.tokens.Err(); !errors.Is(err, io.EOF) {
				return "", err
			}
			c.closeLink()
			return string(bytes.TrimSpace(c.out.text)), nil
		case html.TextToken:
			c.text()
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			c.tag(kind)
		default:
		}
	}
}

type converter struct {
	tokens *html.Tokenizer
	base   *url.URL
	out    writer
	// skipped is the element whose content is no text, and depth how many of it are open.
	skipped atom.Atom
	depth   int
	// preformatted counts the open pre elements.
	preformatted int
	cells        int    // in this row so far
	link         string // the open link's address
	linkBytes    int
}

func (c *converter) text() {
	switch {
	case c.depth > 0:
	case c.preformatted > 0:
		c.out.verbatim(c.tokens.Text())
	default:
		c.out.words(c.tokens.Text())
	}
}

func (c *converter) tag(kind html.TokenType) {
	name, _ := c.tokens.TagName()
	element := atom.Lookup(name)
	if kind == html.SelfClosingTagToken || element == atom.Noscript {
		c.tokens.NextIsNotRawText()
	}
	switch element {
	case atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes:
		c.skip(element, kind)
	default:
		if c.depth > 0 {
			return
		}
		c.out.breakLines(linesAround(element))
		if kind == html.EndTagToken {
			c.end(element)
		} else {
			c.start(element)
		}
	}
}

func (c *converter) skip(element atom.Atom, kind html.TokenType) {
	switch {
	case c.depth > 0 && element != c.skipped:
	case kind == html.StartTagToken:
		c.skipped, c.depth = element, c.depth+1
	case kind == html.EndTagToken:
		c.depth = max(c.depth-1, 0)
	}
}

func linesAround(element atom.Atom) int {
	switch element {
	case atom.P, atom.Title, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Pre, atom.Table, atom.Blockquote, atom.Hr:
		return 2
	case atom.Div, atom.Br, atom.Li, atom.Tr, atom.Ul, atom.Ol, atom.Dl, atom.Dt, atom.Dd, atom.Section, atom.Article, atom.Aside,
		atom.Header, atom.Footer, atom.Main, atom.Nav, atom.Form, atom.Fieldset, atom.Legend, atom.Figure, atom.Figcaption,
		atom.Caption, atom.Details, atom.Summary, atom.Address, atom.Center, atom.Option, atom.Textarea:
		return 1
	default:
		return 0
	}
}

func (c *converter) start(element atom.Atom) {
	switch element {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		c.out.marker = "######"[:element.String()[1]-'0'] + " "
	case atom.Li:
		c.out.marker = "- "
	case atom.Tr:
		c.cells = 0
	case atom.Td, atom.Th:
		if c.cells++; c.cells > 1 {
			c.out.words([]byte(" | "))
		}
	case atom.Pre:
		if c.preformatted++; c.preformatted == 1 {
			c.out.verbatim([]byte("```\n"))
		}
	case atom.Sup:
		c.out.words([]byte("^")) // or 10² would read as 102
	case atom.Button, atom.Label:
		c.out.space = true
	case atom.Img:
		if alt := strings.TrimSpace(c.attribute("alt")); alt != "" {
			c.out.words([]byte(" (image: " + alt + ") "))
		}
	case atom.Base:
		if base, err := c.base.Parse(c.attribute("href")); err == nil && len(base.String()) <= maxLinkBytes {
			c.base = base
		}
	case atom.A:
		c.closeLink()
		c.openLink(strings.TrimSpace(c.attribute("href")))
	default:
	}
}

func (c *converter) end(element atom.Atom) {
	switch element {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Li:
		c.out.marker = ""
	case atom.Pre:
		if c.preformatted == 1 {
			c.out.text = append(bytes.TrimRight(c.out.text, "\n"), "\n```"...)
		}
		c.preformatted = max(c.preformatted-1, 0)
	case atom.A:
		c.closeLink()
	default:
	}
}

func (c *converter) attribute(name string) string {
	for more := true; more; {
		var key, value []byte
		if key, value, more = c.tokens.TagAttr(); string(key) == name {
			return string(value)
		}
	}
	return ""
}

func (c *converter) openLink(href string) {
	if href == "" || href[0] == '#' || c.preformatted > 0 || c.linkBytes > maxLinksBytes {
		return
	}
	target, err := c.base.Parse(href)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" && target.Scheme != "mailto" {
		return
	}
	address := target.String()
	if c.linkBytes += len(address); len(address) <= maxLinkBytes {
		c.link, c.out.bracket = strings.ReplaceAll(address, " ", "%20"), true
	}
}

// closeLink leaves out a link that had no text.
func (c *converter) closeLink() {
	if c.link != "" && !c.out.bracket {
		c.out.text = append(c.out.text, "]("+c.link+")"...)
	}
	c.link, c.out.bracket = "", false
}
