package service

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "albert/internal/home/hometest"
)

const awkward = ` %h $HOME <a> & é;`

func awkwardSpec(t *testing.T, store string) Spec {
	dir := t.TempDir()
	s := Spec{
		Program: filepath.Join(dir, "albert"+awkward), Home: filepath.Join(dir, `home "x" \n'`+awkward), Store: store, UID: 1000,
		PassphraseFile: "/keys/phrase" + awkward, Credential: "/etc/albert" + awkward, UserHome: dir, UserConfig: dir,
	}
	Must(t, os.WriteFile(s.Program, []byte("#!/bin/sh\n"), 0o700))
	return s
}

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
}

func TestSystemdReadsEachUnitAsItIsMeant(t *testing.T) {
	need(t, "systemd-analyze")
	for _, store := range []string{"file", "passphrase", "keychain", "systemd"} {
		spec := awkwardSpec(t, store)
		s, err := New("linux", spec)
		Must(t, err)
		unit := filepath.Join(t.TempDir(), unitName)
		Must(t, os.WriteFile(unit, []byte(s.Text), 0o600))
		verify := func(level string) string {
			cmd := exec.Command("systemd-analyze", "verify", map[bool]string{true: "--system", false: "--user"}[s.Privileged], unit)
			cmd.Env = []string{"HOME=" + spec.UserHome, "XDG_RUNTIME_DIR=" + t.TempDir(), "SYSTEMD_LOG_LEVEL=" + level, "LANG=C.UTF-8"}
			output, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v\n%s\n%s", store, err, output, s.Text)
			}
			return string(output)
		}
		if complaints := verify("info"); strings.Contains(complaints, unitName) {
			t.Errorf("%s: %s", store, complaints)
		}
		parsed := verify("debug")
		for _, want := range []string{"Environment: ALBERT_HOME=" + spec.Home + "\n", "KillMode: mixed", "TimeoutStopSec: 10min"} {
			if !strings.Contains(parsed, want) {
				t.Errorf("%s: systemd did not read %q from\n%s", store, want, s.Text)
			}
		}
		if strings.Contains(s.Text, "LoadCredentialEncrypted=") != (store == "systemd") || strings.Contains(parsed, spec.PassphraseFile) != (store == "passphrase") {
			t.Errorf("%s: the unit is\n%s", store, s.Text)
		}
	}
}

func TestAParserReadsThePropertyListAsItIsMeant(t *testing.T) {
	need(t, "python3")
	spec := awkwardSpec(t, "passphrase")
	s, err := New("darwin", spec)
	Must(t, err)
	Must(t, s.Write())
	output, err := exec.Command("python3", "-c", "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))", s.Path).Output()
	Must(t, err)
	var plist struct {
		ProgramArguments     []string
		EnvironmentVariables map[string]string
		ExitTimeOut          int
	}
	Must(t, json.Unmarshal(output, &plist))
	if variables := plist.EnvironmentVariables; !slices.Equal(plist.ProgramArguments, []string{spec.Program, "serve"}) ||
		variables["ALBERT_HOME"] != spec.Home || variables["ALBERT_PASSPHRASE_FILE"] != spec.PassphraseFile || plist.ExitTimeOut != stopSeconds {
		t.Errorf("got %+v", plist)
	}
}

func TestAPathThatCannotStayTextIsRefused(t *testing.T) {
	for want, spec := range map[string]Spec{
		"control character": {Program: "/albert", Home: "/x\nExecStartPre=/decoy"},
		"quote":             {Program: `/al"bert`},
		"load a credential": {Program: "/albert", Store: "systemd", Credential: `/x\`},
	} {
		_, err := New("linux", spec)
		WantError(t, err, want)
	}
}

func TestOnlyThisHomesOwnFileIsReplaced(t *testing.T) {
	for _, system := range []string{"linux", "darwin"} {
		spec := awkwardSpec(t, "file")
		s, err := New(system, spec)
		Must(t, err)
		Must(t, s.Write())
		Must(t, s.Write())
		spec.Home = filepath.Dir(spec.Home)
		other, err := New(system, spec)
		Must(t, err)
		WantError(t, other.Write(), "another home")
		Must(t, os.WriteFile(s.Path, []byte("the owner's"), 0o600))
		WantError(t, s.Write(), "not written by Albert")
	}
}

func TestACommandSurvivesTheShell(t *testing.T) {
	word := `it's "a"` + awkward
	if output, err := exec.Command("sh", "-c", Command{"printf", "%s", word}.String()).Output(); string(output) != word {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestAnEnabledPackagedUnitIsNotTakenForNoService(t *testing.T) {
	s, err := New("linux", awkwardSpec(t, "file"))
	Must(t, err)
	packaged := filepath.Join(t.TempDir(), unitName)
	Must(t, os.MkdirAll(filepath.Dir(s.enabledLink), 0o700))
	Must(t, os.Symlink(packaged, s.enabledLink))
	_, err = s.Installed()
	Must(t, err)
	Must(t, os.WriteFile(packaged, []byte(PackagedUnit("/usr/bin/albert")), 0o600))
	WantError(t, s.Write(), "systemctl --user status albert")
}
