package importrules

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// listed is a package as `go list` describes it.
type listed struct {
	ImportPath, Dir, Export string
	GoFiles, Imports, Deps  []string
}

// program is some packages with all that they link.
type program struct {
	packages map[string]listed
	files    *token.FileSet
	importer types.Importer
}

// unit is one of Albert's packages, with every name in it resolved.
type unit struct {
	listed
	files  *token.FileSet
	syntax []*ast.File
	info   *types.Info
}

func load(t *testing.T, patterns ...string) *program {
	t.Helper()
	list := exec.Command("go", append([]string{"list", "-deps", "-export", "-json=ImportPath,Dir,Export,GoFiles,Imports,Deps"}, patterns...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	p := &program{packages: map[string]listed{}, files: token.NewFileSet()}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg listed
		if err := decoder.Decode(&pkg); err != nil {
			t.Fatal(err)
		}
		p.packages[pkg.ImportPath] = pkg
	}
	p.importer = importer.ForCompiler(p.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(p.packages[path].Export) })
	return p
}

// units resolves the program's own packages.
func (p *program) units(t *testing.T) (units []unit) {
	t.Helper()
	for path, pkg := range p.packages {
		if !strings.HasPrefix(path, "albert/") {
			continue
		}
		var syntax []*ast.File
		for _, name := range pkg.GoFiles {
			syntax = append(syntax, p.parse(t, filepath.Join(pkg.Dir, name), nil))
		}
		units = append(units, p.resolve(t, pkg, syntax...))
	}
	return units
}

func (p *program) parse(t *testing.T, name string, source any) *ast.File {
	t.Helper()
	file, err := parser.ParseFile(p.files, name, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func (p *program) resolve(t *testing.T, pkg listed, syntax ...*ast.File) unit {
	t.Helper()
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Types: map[ast.Expr]types.TypeAndValue{}}
	if _, err := (&types.Config{Importer: p.importer}).Check(pkg.ImportPath, p.files, syntax, info); err != nil {
		t.Fatal(err)
	}
	return unit{pkg, p.files, syntax, info}
}
