package webui

import (
	"compress/gzip"
	"embed"
	"io"
	"net/http"
	"path"
	"strings"
)

// bundle is built by `npm run build` in web/. Its pages are not read until a browser asks.
//
//go:embed dist
var bundle embed.FS

// contentTypes stands in for package mime, which would load the system's tables.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8", ".svg": "image/svg+xml", ".txt": "text/plain; charset=utf-8",
}

// serveAsset gives a file of the bundle. Any path with no extension is the page itself.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := path.Clean("/" + r.URL.Path)
	if path.Ext(name) == "" {
		name = "/index.html"
	}
	file, err := bundle.Open("dist" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("Vary", "Accept-Encoding")
	header.Set("Cache-Control", "no-store")
	if strings.HasPrefix(name, "/assets/") { // named after their content
		header.Set("Cache-Control", "max-age=31536000, immutable")
	}
	var body io.Writer = w
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(w)
		defer compressed.Close()
		body = compressed
	}
	_, _ = io.Copy(body, file) // fails only if the browser has gone
}
