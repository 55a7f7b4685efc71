package scale

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/home"
	"albert/internal/model/modeltest"
)

func move(from, to string) modeltest.Reply {
	return Use("move_files", "moves", []map[string]string{{"from": from, "to": to}})
}

// BenchmarkFiles has half of its empty files in one folder, and the rest in folders of ten.
func BenchmarkFiles(b *testing.B) {
	compare(b, "Files in the workspace", 50_000, func(r *rig, size int) {
		for i := range size / 2 {
			r.Write(fmt.Sprintf("flat/%d.txt", i), "")
			r.Write(fmt.Sprintf("tree/%d/%d/%d.txt", i/1000, i/10, i), "")
		}
		r.restart()
		r.once("the first `shell`", r.step("ran", Shell("echo ran")))
		r.often("a later `shell`", r.step("ran", Shell("echo ran")))
		r.often("`shell`, after you renamed a small folder", func() {
			r.must(os.Rename(r.Path("tree/0/0"), r.Path("tree/0/renamed")))
			r.ask("ran", Shell("echo ran"))
			r.must(os.Rename(r.Path("tree/0/renamed"), r.Path("tree/0/0")))
		})
		r.often("`list_dir` of half of them", r.step("more not shown", Use("list_dir", "path", "flat")))
		r.often("`search_files`, with no match", r.step("No matches", Use("search_files", "pattern", "absent")))
		r.often("`write_file`", r.rewrite("flat/0.txt"))
		r.often("`undo` of it", r.command("reverted", "undo"))
		r.once("`move_files`, a folder with half of them", r.step("", move("tree", "moved")))
		r.once("`undo` of that", r.command("moved back", "undo"))
		r.once("`shell`, deleting half of them", r.approved(Shell("rm -r tree")))
		r.once("`changes list`", r.command("tree", "changes", "list"))
		r.once("`undo` of the deletion", r.command("restored", "undo"))
		r.stop()
		r.once("without Albert: `cp -a` of that folder", r.bare("cp -a tree copy && sync -f copy"))
		r.once("without Albert: `rm -r` of the copy", r.bare("rm -r copy"))
		r.once("`write_file`, with no server", r.rewrite("flat/0.txt"))
		r.serveThrough("unshare", "-Ur", "sh", "-c", `echo 100 > /proc/sys/user/max_inotify_watches && exec "$@"`, "sh")
		r.once("`shell`, with no inotify watches left", r.step("ran", Shell("echo ran")))
	})
}

// BenchmarkRepositories has a mount to make for each .git and for each secret.
func BenchmarkRepositories(b *testing.B) {
	compare(b, "Git repositories, each with 4 hidden files", 50, func(r *rig, size int) {
		for i := range size {
			top := fmt.Sprint("code/", i)
			for _, name := range []string{"main.go", ".env", "test/a.key", "test/b.key", "test/c.pem"} {
				r.Write(top+"/"+name, "decoy\n")
			}
			r.must(exec.Command("sh", "-c", `cd "$0" && git init -q && git add main.go`, r.Path(top)).Run())
		}
		r.serve()
		r.once("the first `shell`", r.step("ran", Shell("echo ran")))
		r.often("a later `shell`", r.step("ran", Shell("echo ran")))
		r.often("`read_file`", r.step("decoy", Use("read_file", "path", "code/0/main.go")))
		r.often("`write_file`", r.rewrite("code/0/main.go"))
		r.once("`shell`, running `git init`", func() { WantOutcomes(r.T, r.turn("", "Do the task.", Shell("git init -q new")), "proposed") })
	})
}

// rewrite is the work of giving a file new content.
func (r *rig) rewrite(path string) func() {
	return func() { r.ask("", Use("write_file", "path", path, "content", home.NewID())) }
}

func BenchmarkLargeFile(b *testing.B) {
	compare(b, "MB in one text file", 100, func(r *rig, size int) {
		const line, linesPerMB = "2027-01-04 12:00:00 INFO an ordinary line in a log\n", 1_000_000 / 51
		file, err := os.Create(r.Path("big.log"))
		r.must(err)
		for range size {
			_, err := file.WriteString(strings.Repeat(line, linesPerMB))
			r.must(err)
		}
		_, err = file.WriteString("the last line\n")
		r.must(err)
		r.must(file.Close())
		r.serve()
		r.often("`read_file`, the start", r.step(line, Use("read_file", "path", "big.log")))
		r.often("`read_file`, the end", r.step("the last line", Use("read_file", "path", "big.log", "offset", size*linesPerMB+1)))
		r.often("`search_files`", r.step(fmt.Sprint(size*linesPerMB+1, ":the last line"), Use("search_files", "pattern", "last line", "path", "big.log")))
		r.once("`move_files`", r.step("", move("big.log", "moved.log")))
		r.once("`undo` of the move", r.command("moved back", "undo"))
		r.once("`shell`, editing it with `sed -i`", r.step("", Shell("sed -i '$s/last/final/' big.log")))
		r.once("`undo` of the edit", r.command("reverted", "undo"))
		r.once("`shell`, writing one", r.step("", Shell(fmt.Sprintf("head -c %dMB /dev/zero > new.bin", size))))
		r.once("`shell`, deleting it", r.approved(Shell("rm big.log")))
		r.backUp()
		r.once("`undo` of the deletion", r.command("restored", "undo"))
		r.stop()
		r.once("without Albert: `cp`", r.bare("cp --reflink=never big.log copy.log && sync copy.log"))
		r.once("without Albert: `sed -i`", r.bare("sed -i '$s/last/final/' big.log && sync big.log"))
	})
}
