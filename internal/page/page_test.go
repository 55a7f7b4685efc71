package page

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"albert/internal/sandbox/parser"
)

func TestMain(m *testing.M) {
	parser.Main()
	os.Exit(m.Run())
}

const base = "https://example.com/docs/page.html"

func TestHTML(t *testing.T) {
	for _, tc := range []struct{ name, html, want string }{
		{"blocks", "<title>T</title><h2>One\n two</h2><p>a <b>b</b>c<br>d</p>e", "T\n\n## One two\n\na bc\nd\n\ne"},
		{"entities", "5 &lt; 6 &amp; caf&eacute; &#x1F600;", "5 < 6 & café 😀"},
		{"no text", "<script>if (a<b) '</p>'</script><style>p{}</style><!-- c --><template><template>x</template>y</template>z", "z"},
		{"noscript", "<noscript><p>Turn it <b>on</b></noscript>", "Turn it on"},
		{"self-closed script", `<script src="a"/><p>kept`, "kept"},
		{"lists", "<ul><li>a<li><li><p>b</ul>c", "- a\n\n- b\nc"},
		{"tables", "<table><tr><th>a<th>b<tr><td>1<td>2</table>", "a | b\n1 | 2"},
		{"code", "<pre>if a:\n    <a href=x>b</a>\n</pre>c", "```\nif a:\n    b\n```\n\nc"},
		{"links", `<a href="../a?b=1&amp;c">A</a> <a href=#top>B</a> <a href="javascript:x()">C</a><a href=/empty></a>`, "[A](https://example.com/a?b=1&c) B C"},
		{"base", `<base href="//other.test/x/"><a href=y>Y`, "[Y](https://other.test/x/y)"},
		{"images and powers", `<img alt="A cat" src=c.png>10<sup>2</sup>`, "(image: A cat) 10^2"},
		{"stray ends", "</pre></template></a></div>a  b", "a b"},
		{"deep", strings.Repeat("<div><font>", 200_000) + "found", "found"},
	} {
		if got, err := HTML(strings.NewReader(tc.html), base); err != nil || got != tc.want {
			t.Errorf("%s: got %q, %v; want %q", tc.name, got, err, tc.want)
		}
	}
}

func TestLinksCannotSwellAPage(t *testing.T) {
	page := `<base href="/` + strings.Repeat("a", 1900) + `/">` + strings.Repeat("<a href=b>c", 50_000)
	if got, err := HTML(strings.NewReader(page), base); err != nil || len(got) > maxLinksBytes+len(page) {
		t.Errorf("%d bytes became %d, %v", len(page), len(got), err)
	}
}

func TestCharsets(t *testing.T) {
	late := "<!--" + strings.Repeat(" ", 3000) + "-->"
	for _, tc := range []struct{ charset, contentType, head, text string }{
		{"utf-8", "text/html", late, "Grüße"},
		{"utf-8", "text/html; charset=iso-8859-1", "<meta charset=koi8-r>", "Grüße"},
		{"windows-1252", "text/html", "", "Grüße €"},
		{"windows-1252", "text/html; charset=utf-8", "", "Grüße €"},
		{"windows-1252", "text/html; charset=nonsense", "", "Grüße"},
		{"koi8-r", `text/html; Charset="KOI8-R"`, "<meta charset=utf-8>", "Привет, мир"},
		{"windows-1251", "text/html; charset=utf-8", late + `<meta http-equiv=Content-Type content="text/html; charset=windows-1251">`, "Привет, мир"},
		{"shift_jis", "text/html", "<meta charset='Shift_JIS'>", "日本語のページ"},
		{"iso-2022-jp", "text/html", "<meta charset=iso-2022-jp>", "日本語のページ"},
		{"gbk", "application/xhtml+xml", `<?xml version="1.0" encoding="gb2312"?>`, "中文网页"},
		{"utf-16le", "", "\ufeff", "Grüße"},
		{"utf-16be", "text/html; charset=utf-16be", "", "Grüße"},
		{"utf-8", "text/html; charset=koi8-r", "\ufeff", "plain"},
	} {
		charset, _ := htmlindex.Get(tc.charset)
		data, err := charset.NewEncoder().Bytes([]byte(tc.head + "<html><p>" + tc.text))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := extract(Source{base, tc.contentType, data}); err != nil || got.Text != tc.text {
			t.Errorf("%s as %q: got %q, %v", tc.charset, tc.contentType, got.Text, err)
		}
	}
}

func TestTheContentOverrulesTheLabel(t *testing.T) {
	for _, tc := range []struct {
		contentType, data, want string
		err                     error
	}{
		{"text/plain", "a <b> c\r\n  d", "a <b> c\n  d", nil},
		{"text/html", `{"a": "<b>"}`, `{"a": "<b>"}`, nil},
		{"text/html", "a\n  b", "a\n  b", nil},
		{"application/pdf", "\n<!DOCTYPE html><p>Log in", "Log in", nil},
		{"image/png", "words", "words", nil},
		{"", "", "", nil},
		{"text/html", "%PDF-1.4\nRAW-TEXT", "", ErrBroken},
		{"text/html", zipped(t, "notes.txt", "words"), "", ErrNotText},
		{"text/html", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00", "", ErrNotText},
	} {
		if got, err := Extract(t.Context(), Source{base, tc.contentType, []byte(tc.data)}); got != tc.want || !errors.Is(err, tc.err) {
			t.Errorf("%q as %q: got %q, %v", tc.data, tc.contentType, got, err)
		}
	}
}

func zipped(t *testing.T, namesAndContents ...string) string {
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for pair := range slices.Chunk(namesAndContents, 2) {
		file, err := archive.Create(pair[0])
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(file, pair[1])
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestDocumentsAreReadWhateverTheirLabel(t *testing.T) {
	const drawing = "BT /F1 12 Tf 72 700 Td (Opens at nine) Tj ET"
	pdf, table := "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
	for n, object := range []string{
		"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
		fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(drawing), drawing),
	} {
		table += fmt.Sprintf("%010d 00000 n \n", len(pdf))
		pdf += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", n+1, object)
	}
	pdf += fmt.Sprintf("%strailer\n<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(pdf))
	docx := zipped(t,
		"_rels/.rels", `<Relationships><Relationship Id="1" Target="word/document.xml" `+
			`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>`,
		"word/document.xml", `<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">`+
			`<body><p><r><t>Opens at nine</t></r></p></body></document>`)
	for _, data := range []string{pdf, docx} {
		if got, err := Extract(t.Context(), Source{base, "text/html", []byte(data)}); !strings.Contains(got, "Opens at nine") || strings.Contains(got, "Tj") {
			t.Errorf("%q: got %q, %v", data[:4], got, err)
		}
	}
}

func FuzzExtract(f *testing.F) {
	f.Add([]byte("<pre><a href=x><h1></pre><td><td><li>\xff"), "text/html; charset=gbk")
	f.Fuzz(func(t *testing.T, data []byte, contentType string) {
		if _, err := extract(Source{base, contentType, data}); err != nil {
			t.Error(err)
		}
	})
}

// BenchmarkExtract includes the child's start. PAGES adds real pages, as a list like PATH.
func BenchmarkExtract(b *testing.B) {
	row := `<div class="row"><h3>Größe</h3><p>Some <em>words</em> and <a href="/a/link">a link</a>.</p></div>`
	run := func(name string, data []byte) {
		b.Run(fmt.Sprintf("%s-%.1fMB", name, float64(len(data))/1e6), func(b *testing.B) {
			for b.Loop() {
				if text, err := Extract(b.Context(), Source{base, "text/html", data}); err != nil || text == "" {
					b.Fatal(err)
				}
			}
		})
	}
	for _, size := range []int{2e6, 20e6} {
		run("made", []byte(strings.Repeat(row, size/len(row))))
	}
	for _, name := range filepath.SplitList(os.Getenv("PAGES")) {
		data, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		run(filepath.Base(name), data)
	}
}
