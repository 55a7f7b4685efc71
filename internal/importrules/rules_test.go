package importrules

import (
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	dials       = "only egress dials the network"
	starts      = "only sandbox, guest, secret and cli start processes"
	runs        = "only dispatch runs a tool"
	pure        = "gate and layer do no I/O"
	shipsTests  = "no test package is linked into a binary"
	readsSecret = "the orchestrator cannot read the quarantine"
	startsEarly = "the guest imports only what Go initialises early"
	staysSmall  = "forensics links no sandbox"
)

// abilities lists the names, as patterns, that only some packages may use.
var abilities = []struct {
	rule           string
	names, allowed []string
}{
	{dials, []string{
		"net.Lookup*", "net.*Resolver", "net.Resolve*", "net.ListenPacket", "net.ListenUDP", "net.ListenIP",
		"net.DialTCP", "net.DialUDP", "net.DialIP", "tls.Dial*", "smtp.Dial", "smtp.SendMail", "rpc.Dial*", "httputil.*Proxy",
		"http.DefaultClient", "http.DefaultTransport", "http.Get", "http.Head", "http.Post*", "syscall.Connect", "unix.Connect",
	}, []string{"internal/egress"}},
	// These two speak over Unix sockets, which dialsNetwork checks.
	{dials, []string{"net.Dial*"}, []string{"internal/egress", "internal/home"}},
	{dials, []string{"http.Transport", "new http.Client"}, []string{"internal/egress", "client"}},
	{starts, []string{"exec.*", "os.StartProcess", "syscall.StartProcess", "syscall.ForkExec", "syscall.Exec", "unix.Exec"},
		[]string{"internal/sandbox", "internal/guest", "internal/secret", "internal/cli"}},
	{runs, []string{"field tool.Run"}, []string{"internal/dispatch"}},
	{pure, []string{"fmt.Print*", "fmt.Scan*", "time.Now", "time.Since", "time.Load*", "doublestar.*Glob*"}, nil},
}

// pureImports are all that gate and layer may import.
var pureImports = []string{
	"bytes", "cmp", "errors", "fmt", "iter", "maps", "net/netip", "net/url", "path", "regexp", "slices", "sort", "strconv",
	"strings", "sync", "time", "unicode", "unicode/utf8", "github.com/bmatcuk/doublestar/v4", "albert/internal/layer",
	"albert/internal/layer/subtree", "albert/internal/hostname",
}

// lateImports come after most libraries in Go's order of initialisation, and so would a guest that linked one.
var lateImports = []string{"path/filepath", "regexp", "net", "os/exec"}

func (u unit) within(folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(u.ImportPath+"/", "albert/"+folder+"/") })
}

func (u unit) isPure() bool { return u.within("internal/gate", "internal/layer", "internal/hostname") }

func (u unit) violations() (found []string) {
	for _, imported := range u.Imports {
		if u.isPure() && !slices.Contains(pureImports, imported) {
			found = append(found, fmt.Sprintf("%s imports %s: %s", u.ImportPath, imported, pure))
		}
		if imported == "testing" || strings.HasSuffix(imported, "test") {
			found = append(found, fmt.Sprintf("%s imports %s: %s", u.ImportPath, imported, shipsTests))
		}
	}
	if u.within("internal/orchestrator") && slices.Contains(u.Deps, "albert/internal/forensics") {
		found = append(found, u.ImportPath+" links forensics: "+readsSecret)
	}
	if u.within("internal/forensics") && slices.Contains(u.Deps, "albert/internal/sandbox") {
		found = append(found, u.ImportPath+": "+staysSmall)
	}
	for _, late := range lateImports {
		if u.ImportPath == "albert/internal/guest" && slices.Contains(u.Deps, late) {
			found = append(found, fmt.Sprintf("%s links %s: %s", u.ImportPath, late, startsEarly))
		}
	}
	for _, file := range u.syntax {
		ast.Inspect(file, func(node ast.Node) bool {
			if name, rule := u.breaks(node); rule != "" {
				found = append(found, fmt.Sprintf("%s: %s: %s", u.files.Position(node.Pos()), name, rule))
			}
			return true
		})
	}
	return found
}

func (u unit) breaks(node ast.Node) (name, rule string) {
	if call, ok := node.(*ast.CallExpr); ok && u.within("internal/home", "client") && u.dialsNetwork(call) {
		return "a dial that is not \"unix\"", dials
	}
	name = u.nameOf(node)
	for _, ability := range abilities {
		if name == "" || u.within(ability.allowed...) || (ability.rule == pure && !u.isPure()) {
			continue
		}
		if slices.ContainsFunc(ability.names, func(pattern string) bool { match, _ := path.Match(pattern, name); return match }) {
			return name, ability.rule
		}
	}
	return "", ""
}

// nameOf names what a node uses from another package, under whatever name it was imported.
func (u unit) nameOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Ident:
		if used := u.info.Uses[node]; used != nil && used.Pkg() != nil && used.Parent() == used.Pkg().Scope() && used.Pkg().Path() != u.ImportPath {
			return used.Pkg().Name() + "." + used.Name()
		}
	case *ast.SelectorExpr:
		if field, ok := u.info.Uses[node.Sel].(*types.Var); ok && field.IsField() && field.Pkg().Path() == "albert/internal/tool" && !u.assigns(node) {
			return "field tool." + field.Name()
		}
	case *ast.CompositeLit:
		return u.constructs(node)
	case *ast.ValueSpec:
		return u.constructs(node.Type)
	case *ast.CallExpr:
		if builtin, ok := node.Fun.(*ast.Ident); ok && builtin.Name == "new" {
			return u.constructs(node.Args[0])
		}
	}
	return ""
}

func (u unit) constructs(expr ast.Expr) string {
	if named, ok := types.Unalias(u.info.TypeOf(expr)).(*types.Named); ok && named.Obj().Pkg() != nil {
		return "new " + named.Obj().Pkg().Name() + "." + named.Obj().Name()
	}
	return ""
}

// assigns reports whether a field is being set, as a tool does with its own Run.
func (u unit) assigns(field ast.Expr) bool {
	for _, file := range u.syntax {
		for node := range ast.Preorder(file) {
			if assignment, ok := node.(*ast.AssignStmt); ok && slices.Contains(assignment.Lhs, field) {
				return true
			}
		}
	}
	return false
}

func (u unit) dialsNetwork(call *ast.CallExpr) bool {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	function, ok := u.info.Uses[selector.Sel].(*types.Func)
	if !ok || function.Pkg() == nil || function.Pkg().Path() != "net" || !strings.HasPrefix(function.Name(), "Dial") {
		return false
	}
	return !slices.ContainsFunc(call.Args, func(argument ast.Expr) bool {
		value := u.info.Types[argument].Value
		return value != nil && value.ExactString() == `"unix"`
	})
}

func TestTheBinariesKeepTheRules(t *testing.T) {
	p := load(t, "albert/cmd/...")
	for _, needed := range []string{"gate", "layer", "egress", "dispatch", "orchestrator", "forensics", "tool"} {
		if _, found := p.packages["albert/internal/"+needed]; !found {
			t.Errorf("the rules name %s, which no binary links", needed)
		}
	}
	for _, u := range p.units(t) {
		for _, violation := range u.violations() {
			t.Error(violation)
		}
	}
}

func TestEachRuleCatchesItsBreach(t *testing.T) {
	p := load(t, "net/http", "os/exec", "albert/internal/tool", "albert/internal/forensics", "albert/internal/sandbox", "albert/internal/model/modeltest")
	for _, tc := range []struct{ folder, source, want string }{
		{"internal/agent", `import "net"; var _, _ = net.Dial("tcp", "")`, dials},
		{"internal/agent", `import n "net"; var _ n.Dialer`, dials},
		{"internal/agent", `import . "net/http"; var _ = Get`, dials},
		{"internal/agent", `import "net/http"; var _ = &http.Client{}`, dials},
		{"internal/agent", `import "net/http"; var _ http.Client`, dials},
		{"internal/agent", `import "net/http"; var _ = new(http.Client)`, dials},
		{"internal/agent", `import "net/http"; func _(c *http.Client) { _, _ = c.Get("") }`, ""},
		{"internal/egressive", `import "net/http"; var _ = http.DefaultClient`, dials},
		{"internal/egress", `import "net"; var _, _ = net.Dial("tcp", "")`, ""},
		{"internal/home", `import "net"; var _, _ = new(net.Dialer).Dial("tcp", "")`, dials},
		{"internal/home", `import "net"; var _, _ = net.Dial("unix", "")`, ""},
		{"internal/tool/files", `import "os/exec"; var _ = exec.Command`, starts},
		{"internal/agent", `import "os"; var _ = os.StartProcess`, starts},
		{"internal/agent", `import "syscall"; var _ = syscall.ForkExec`, starts},
		{"internal/sandbox/namespaces", `import "os/exec"; var _ = exec.Command`, ""},
		{"internal/agent", `import "albert/internal/tool"; func _(a struct{ tool.Action }) { _ = a.Run }`, runs},
		{"internal/agent", `import "albert/internal/tool"; func _(a tool.Action) { a.Run = nil }`, ""},
		{"internal/dispatch", `import "albert/internal/tool"; func _(a tool.Action) { _ = a.Run }`, ""},
		{"internal/gate", `import _ "os"`, pure},
		{"internal/layer", `import "fmt"; var _ = fmt.Println`, pure},
		{"internal/cli", `import _ "albert/internal/model/modeltest"`, shipsTests},
		{"internal/orchestrator", `import _ "albert/internal/forensics"`, readsSecret},
		{"internal/forensics", `import _ "albert/internal/sandbox"`, staysSmall},
		{"internal/guest", `import _ "net"`, startsEarly},
	} {
		file := p.parse(t, "breach.go", "package breach; "+tc.source)
		imported, _ := strconv.Unquote(file.Imports[0].Path.Value)
		pkg := listed{ImportPath: "albert/" + tc.folder, Imports: []string{imported}, Deps: []string{imported}}
		got := strings.Join(p.resolve(t, pkg, file).violations(), "\n")
		if !strings.Contains(got, tc.want) || (tc.want == "" && got != "") {
			t.Errorf("%s in %s gave %q, want %q", tc.source, tc.folder, got, tc.want)
		}
	}
}
