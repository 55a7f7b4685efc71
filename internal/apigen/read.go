package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// description is the API: its routes, and the types that they reach, by name.
type description struct {
	routes []route
	types  []named
}

type route struct {
	name, doc, path, access string
	in, out                 shape
}

// streams reports a route that answers with server-sent events, as its comment says.
func (r route) streams() bool { return strings.HasPrefix(r.doc, r.name+" streams ") }

type named struct {
	name, doc string
	shape     shape
	values    []string // the type's string constants
}

// shape is a JSON value. The zero shape is any value at all.
type shape struct {
	kind   string // a JSON Schema type, "map" or "ref"
	format string
	ref    string
	item   *shape // of an array or a map
	fields []field
}

type field struct {
	name, doc string
	optional  bool
	shape     shape
}

var scalars = map[string]shape{
	"string": {kind: "string"}, "bool": {kind: "boolean"}, "float64": {kind: "number"},
	"int": {kind: "integer"}, "int64": {kind: "integer", format: "int64"},
	"time.Time": {kind: "string", format: "date-time"}, "[]byte": {kind: "string", format: "byte"},
	"json.RawMessage": {}, "any": {},
}

type reader struct {
	files    *token.FileSet
	declared map[string]*ast.TypeSpec
	values   map[string][]string
	reached  map[string]named
	problems []error
}

// read describes the Go package in dir. It fails on what it cannot describe truly.
func read(dir string) (description, error) {
	r := &reader{files: token.NewFileSet(), declared: map[string]*ast.TypeSpec{}, values: map[string][]string{}, reached: map[string]named{}}
	variables, err := r.parse(dir)
	if err != nil {
		return description{}, err
	}
	var api description
	for _, variable := range variables {
		if found, ok := r.route(variable); ok {
			api.routes = append(api.routes, found)
		}
	}
	r.reach(ast.NewIdent("Error"))
	for _, name := range slices.Sorted(maps.Keys(r.reached)) {
		api.types = append(api.types, r.reached[name])
	}
	return api, errors.Join(r.problems...)
}

// parse notes the package's types and constants, and gives its variables.
func (r *reader) parse(dir string) (variables []*ast.ValueSpec, err error) {
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(r.files, name, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				variables = append(variables, r.note(group)...)
			}
		}
	}
	return variables, nil
}

func (r *reader) note(group *ast.GenDecl) (variables []*ast.ValueSpec) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			spec.Doc = cmp.Or(spec.Doc, group.Doc)
			r.declared[spec.Name.Name] = spec
		case *ast.ValueSpec:
			spec.Doc = cmp.Or(spec.Doc, group.Doc)
			if len(spec.Values) == 0 {
				continue
			}
			if group.Tok == token.VAR {
				variables = append(variables, spec)
			} else if value, ok := text(spec.Values[0]); ok && spec.Type != nil {
				owner := types.ExprString(spec.Type)
				r.values[owner] = append(r.values[owner], value)
			}
		}
	}
	return variables
}

func (r *reader) route(variable *ast.ValueSpec) (route, bool) {
	literal, ok := variable.Values[0].(*ast.CompositeLit)
	if !ok {
		return route{}, false
	}
	generic, ok := literal.Type.(*ast.IndexListExpr)
	if !ok || types.ExprString(generic.X) != "Route" {
		return route{}, false
	}
	var path string
	if len(literal.Elts) == 2 {
		path, _ = text(literal.Elts[0])
	}
	if path == "" {
		r.refuse(literal, `write a route as Route[In, Out]{"/path", Access}`)
		return route{}, false
	}
	return route{
		name: variable.Names[0].Name, doc: prose(variable.Doc), path: path,
		access: strings.ToLower(types.ExprString(literal.Elts[1])),
		in:     r.shape(generic.Indices[0]), out: r.shape(generic.Indices[1]),
	}, true
}

func (r *reader) shape(expr ast.Expr) shape {
	if scalar, ok := scalars[types.ExprString(expr)]; ok {
		return scalar
	}
	switch expr := expr.(type) {
	case *ast.Ident:
		return r.reach(expr)
	case *ast.StarExpr:
		return r.shape(expr.X)
	case *ast.ArrayType:
		return shape{kind: "array", item: new(r.shape(expr.Elt))}
	case *ast.MapType:
		return shape{kind: "map", item: new(r.shape(expr.Value))}
	case *ast.StructType:
		return shape{kind: "object", fields: r.fields(expr)}
	}
	r.refuse(expr, "the type "+types.ExprString(expr)+" has no JSON shape here; add it to scalars")
	return shape{}
}

func (r *reader) reach(name *ast.Ident) shape {
	spec, ok := r.declared[name.Name]
	if !ok {
		r.refuse(name, "the type "+name.Name+" has no JSON shape here; add it to scalars")
	} else if _, seen := r.reached[name.Name]; !seen {
		r.reached[name.Name] = named{} // ends the walk of a type that holds itself
		r.reached[name.Name] = named{name.Name, prose(spec.Doc), r.shape(spec.Type), r.values[name.Name]}
	}
	return shape{kind: "ref", ref: name.Name}
}

func (r *reader) fields(object *ast.StructType) (fields []field) {
	for _, member := range object.Fields.List {
		var tag string
		if member.Tag != nil {
			tag, _ = text(member.Tag)
		}
		name, options, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ",")
		switch {
		case name == "-":
		case name == "" || len(member.Names) != 1:
			r.refuse(member, "give each field its own line and a json name; embed nothing")
		default:
			fields = append(fields, field{name, prose(cmp.Or(member.Doc, member.Comment)), strings.Contains(options, "omit"), r.shape(member.Type)})
		}
	}
	return fields
}

func (r *reader) refuse(node ast.Node, why string) {
	r.problems = append(r.problems, fmt.Errorf("%s: %s", r.files.Position(node.Pos()), why))
}

// text gives the value of a string literal.
func text(expr ast.Expr) (string, bool) {
	value, err := strconv.Unquote(types.ExprString(expr))
	return value, err == nil
}

func prose(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}
