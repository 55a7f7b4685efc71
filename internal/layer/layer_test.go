package layer

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"
)

var example = Map{
	Workspaces: []string{"/home/o/work", "/home/o/docs/drafts", "/usr/src/app", "/both", "/run/media/o/disk"},
	References: []string{"/home/o/docs", "/home/o/work/vendor", "/both"},
	System:     append(SystemPaths(), "/home/o/.tools"),
	Hidden:     append(HiddenPaths("/home/o"), "/home/o/work/albert"),
	Patterns:   []string{"*.Sqlite", "private/", "hr/*.csv", "/home/o/work/diary*"},
	Guarded:    []string{"/**/*.pdf/**", "/home/o/work/taxes"},
}

func TestOf(t *testing.T) {
	for want, names := range map[Layer]string{
		Workspace: `. a/b .gitignore .github/x x.git .envrc env/bin/python environment.yml albert2 privateer hr/deep/a.csv sub/diary
			.env.example .env.local.sample .ENV.TEMPLATE .env.dist example.env go.env id_rsa.pub id_generator.go id_ed25519-cert.pub
			cacert.pem ca-bundle.pem fullchain.pem server.crt public_key.pem public.key credentials.go .docker/Dockerfile taxes/2026
			../docs/drafts/a /usr/src/app/x /run/media/o/disk/x`,
		Reference: `.git .git/config a/b/.git/hooks/x .GIT/config a/.Git vendor/x ../docs/x ../docs/drafts/.git /both/x`,
		System: `/usr/bin/env /etc/ssl/certs/Any_Name.pem /etc/ssl/cert.pem /usr/lib/python3/test/key.pem /usr/share/private/x
			../.tools ../.tools/bin/go ../.tools/go.env ../.tools/lib/credentials`,
		Undeclared: `/ .. ../work2 ../notes.txt ../other/.git/config /etc/fstab /process /run/media/o/other`,
		Hidden: `.env .ENV a/.env.local .env-prod .envs/production .env.bak .env.distribution .envrc.local prod.env .git/.env
			id_rsa id_ed25519_work id_rsa.bak a/server.key server.key~ server.pem ca-key.pem privkey.pem public-private.key a.p12
			.netrc .git-credentials a/.ssh/config .aws/config .kube/config .docker/config.json credentials.json terraform.tfstate.backup
			albert albert/config.toml ALBERT/x a/db.sqlite a/private/b a/hr/pay.csv diary2026/monday
			../docs/.env ../other/id_rsa ../.ssh/known_hosts ../.local/share/keyrings/login.keyring
			../.tools/credentials.toml ../.tools/etc/npmrc ../.tools/conf/settings.xml ../.tools/.env /usr/src/app/a/b/.env
			/proc /proc/1/environ /sys/x /dev/stdin /run /run/user/1000/bus /etc/shadow /etc/ssh/ssh_host_rsa_key /etc/ssl/certs/site-key.pem`,
	} {
		for name := range strings.FieldsSeq(names) {
			if !path.IsAbs(name) {
				name = path.Join("/home/o/work", name)
			}
			if got := example.Of(name).Layer; got != want {
				t.Errorf("Of(%q) = %v, want %v", name, got, want)
			}
		}
	}
	if got := example.Of("/home/o/docs/drafts/a").Root; got != "/home/o/docs/drafts" {
		t.Errorf("root = %q", got)
	}
}

func TestWhatCannotBePlacedIsHidden(t *testing.T) {
	for _, name := range []string{"", "a", "/home/o/work/../.ssh", "/home/o/work/", "//proc"} {
		if got := example.Of(name).Layer; got != Hidden {
			t.Errorf("Of(%q) = %v", name, got)
		}
	}
	if got := (Map{Workspaces: []string{"/w"}, Patterns: []string{"pay[roll"}}).Of("/w/payroll").Layer; got != Hidden {
		t.Errorf("under a malformed pattern: %v", got)
	}
	if got := (Map{}).With(Folder{"/proc/self", Workspace}).Of("/proc/self/environ").Layer; got != Hidden {
		t.Errorf("a granted kernel folder: %v", got)
	}
}

func TestGuards(t *testing.T) {
	for name, want := range map[string]bool{
		"/home/o/work/taxes": true, "/home/o/work/taxes/a/b": true, "/a/b.pdf": true, "/home/o/work/taxes2": false, "/home/o/work": false,
	} {
		if got := example.Guards(name); got != want {
			t.Errorf("Guards(%q) = %v", name, got)
		}
	}
}

func TestUnderChangesNoAnswerAndHiddenFoldersHideAll(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	elements := strings.Fields("work work docs drafts vendor .tools etc npmrc ALBERT .git .env taxes diary1 hr a.csv .config gh a.pdf x")
	for range 5000 {
		dirs := []string{"/", "/home/o"}
		for range 1 + random.IntN(4) {
			dirs = append(dirs, path.Join(dirs[len(dirs)-1], elements[random.IntN(len(elements))]))
		}
		name, dir := dirs[len(dirs)-1], dirs[random.IntN(len(dirs))]
		if narrow := example.Under(dir); narrow.Of(name) != example.Of(name) || narrow.Guards(name) != example.Guards(name) {
			t.Fatalf("Under(%q) changes the answer for %q", dir, name)
		}
		if example.Masks(dir) && !example.Masks(name) {
			t.Fatalf("%q is masked and %q is not", dir, name)
		}
	}
}

func TestRunsUnprompted(t *testing.T) {
	for want, names := range map[bool]string{
		true: `.git a/.GIT/hooks/pre-commit .gitmodules .husky/pre-push a/.envrc .vscode/tasks.json .idea/workspace.xml a.code-workspace
			.claude/settings.json .mcp.json dotfiles/.bashrc .config/autostart/a.desktop remote.git/hooks/update`,
		false: `main.go Makefile .gitignore .github/README.md src/hooks/use.ts systemd/a.service envrc AGENTS.md`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := RunsUnprompted("/w/" + name); got != want {
				t.Errorf("RunsUnprompted(%q) = %v", name, got)
			}
		}
	}
}

func TestCheckFolder(t *testing.T) {
	for dir, want := range map[string]string{
		"/home/o/work": "", "/home/o/.config/nvim": "", "/tmp/x": "", "/var/www": "", "/usr/src/app": "", "/run/media/o/disk": "",
		"": "full path", "work": "full path", "/": "whole disk", "/home": "home folder", "/home/o/": "home folder",
		"/home/o/.config/albert": "own settings", "/home/o/.config/albert/audit": "own settings",
		"/home/o/.ssh": "hidden", "/proc/1": "hidden", "/dev/shm": "hidden", "/run/user/1000": "hidden",
		"/etc/nginx": "system", "/usr/local/bin": "system", "/var": "system", "/tmp": "system", "/home/o/work/.git": "git",
	} {
		err := CheckFolder(dir, "/home/o", "/home/o/.config/albert")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("CheckFolder(%q) = %v, want %q", dir, err, want)
		}
	}
}

func BenchmarkOf(b *testing.B) {
	layers := Map{Workspaces: example.Workspaces, System: example.System, Hidden: example.Hidden}
	for b.Loop() {
		layers.Of("/home/o/work/internal/server/handler.go")
	}
}
