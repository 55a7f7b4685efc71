package sandboxtest

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/layer"
)

func agreementCases() (cases []testCase) {
	for seed := range uint64(25) {
		cases = append(cases, testCase{fmt.Sprint("file tools and mounts agree, seed ", seed), func(f *fixture) {
			agreement(f, rand.New(rand.NewPCG(seed, 0)))
		}})
	}
	return cases
}

// agreement asks the file tools' view and a real sandbox the same question about
// every file and link of a random tree: what can be read, and can it be written?
func agreement(f *fixture, random *rand.Rand) {
	names := randomTree(f, random)
	const script = `for name; do
  content=-; mode=-
  if [ -f "$name" ]; then read -r content <"$name"; if true 2>/dev/null >>"$name"; then mode=w; fi; fi
  printf '%s %s\n' "$content" $mode
done`
	answers := strings.Split(f.sh(script, names...), "\n")
	if len(answers) != len(names) {
		f.Fatalf("%d answers for %d names: %q", len(answers), len(names), answers)
	}
	for i, name := range names {
		if want := f.accessByView(name); answers[i] != want {
			f.Errorf("%q: the sandbox has %q, the view %q\nmounts: %+v", name, answers[i], want, f.mounts())
		}
	}
}

func (f *fixture) accessByView(name string) string {
	const nothing = "- -"
	view := f.view()
	// A link that is itself out of reach leads nowhere in the sandbox.
	entry, err := view.ResolveEntry(name)
	f.Must(err)
	target, err := view.Resolve(name)
	f.Must(err)
	for _, p := range []layer.Path{entry, target} {
		if p.Layer == layer.Undeclared || view.Masked(p.Name) {
			return nothing
		}
	}
	file, err := view.Open(target)
	if err != nil {
		return nothing
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	f.Must(err)
	if target.Layer == layer.Workspace {
		return string(content) + " w"
	}
	return string(content) + " -"
}

// randomTree fills the home folder, nests random layers in it, and returns its files and links.
func randomTree(f *fixture, random *rand.Rand) []string {
	pick := func(names ...string) string { return names[random.IntN(len(names))] }
	dirs := []string{f.work, f.docs, f.albert, f.home + "/outside"}
	for range 24 {
		dirs = append(dirs, filepath.Join(pick(dirs...), pick("src", "lib", "a b", "é", "\xff", ".git", ".GIT", ".ssh", "vault")))
	}
	var files []string
	for i := range 80 {
		name := filepath.Join(pick(dirs...), pick("main.go", "notes", ".env", ".ENV.local", ".env.example", "id_rsa", "id_rsa.pub", "x.private", "pay.csv"))
		f.write(name, fmt.Sprint(i))
		files = append(files, name)
	}
	names := slices.Clone(files)
	for i := range 15 {
		link, target := fmt.Sprint(filepath.Dir(pick(files...)), "/link", i), pick(files...)
		if random.IntN(2) == 0 {
			target, _ = filepath.Rel(filepath.Dir(link), target) // both are absolute
		}
		f.Must(os.Symlink(target, link))
		names = append(names, link)
	}
	folder := func() string { return filepath.Dir(pick(files...)) }
	f.layers.Patterns = []string{"*.private"}
	f.layers.Guarded = []string{"/**/pay.csv", "/**/vault/**"}
	f.layers.Hidden = append(f.layers.Hidden, pick(files...))
	for _, list := range []*[]string{&f.layers.References, &f.layers.Workspaces, &f.layers.References, &f.layers.Workspaces} {
		if dir := folder(); dir != f.work && layer.CheckFolder(dir, f.home, f.albert) == nil {
			*list = append(*list, dir)
		}
	}
	return names
}
