package layer

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// SystemPaths lists where programs and the settings that they need may be.
// Some will not exist. The rest of /etc is left out, since it holds secrets.
func SystemPaths() []string {
	return slices.Concat(under("/", "usr bin sbin lib lib32 lib64 libx32 nix/store "+macSystemPaths), under("/etc", `
		alternatives ld.so.cache ld.so.conf ld.so.conf.d passwd group nsswitch.conf localtime timezone
		os-release debian_version mime.types magic protocols services locale.alias terminfo fonts
		ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates crypto-policies pki/ca-trust pki/tls/certs
		python3 perl java java-17-openjdk java-21-openjdk R texmf ImageMagick-6 ImageMagick-7`))
}

// HiddenPaths lists the usual places of keychains, sign-ins and credentials.
// Every Map hides /proc, /sys, /dev and /run besides.
func HiddenPaths(userHome string) []string {
	system := under("/", `etc/shadow etc/shadow- etc/gshadow etc/gshadow- etc/ssl/private
		etc/pki/tls/private etc/credstore etc/credstore.encrypted etc/NetworkManager/system-connections
		etc/wireguard etc/krb5.keytab var/lib/systemd/credential.secret usr/lib/credstore Library/Keychains`)
	if userHome == "" {
		return system
	}
	return slices.Concat(system, under(userHome, `
		.ssh .gnupg .aws .azure .kube .docker .password-store .pki .netrc .git-credentials .npmrc .pypirc
		.local/share/keyrings .local/share/kwalletd .gnome2/keyrings Library/Keychains
		.config/gcloud .config/gh .config/hub .config/op .config/rclone .config/sops .config/git/credentials
		.config/pip .config/containers/auth.json .cache/huggingface/token .codex/auth.json
		.cargo/credentials .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties
		.mozilla .thunderbird .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge
		.bash_history .zsh_history .local/share/fish/fish_history .Xauthority `+macHiddenInHome))
}

// under takes names between spaces. A space within a name follows a backslash.
func under(dir, names string) []string {
	paths := strings.Fields(strings.ReplaceAll(names, `\ `, "\x00"))
	for i, name := range paths {
		paths[i] = path.Join(dir, strings.ReplaceAll(name, "\x00", " "))
	}
	return paths
}

// kernelPath covers processes, devices and sockets, whatever a Map says.
// Desktops mount removable disks under /run/media.
func kernelPath(name string) bool {
	return Within(name, "/proc") || Within(name, "/sys") || Within(name, "/dev") ||
		Within(name, "/run") && !Within(name, "/run/media")
}

// CheckFolder says why dir, a path with its links resolved, cannot be declared
// or granted. It returns nil if it can.
func CheckFolder(dir, userHome, albertHome string) error {
	if !path.IsAbs(dir) {
		return fmt.Errorf("%q is not a full path; give one that starts with /", dir)
	}
	dir = path.Clean(dir)
	places := Map{Hidden: append(HiddenPaths(userHome), albertHome)}
	var why string
	switch {
	case dir == "/":
		why = "it is the whole disk"
	case Within(path.Clean(userHome), dir):
		why = "it holds your whole home folder"
	case withinAnyFold(dir, []string{albertHome}):
		why = "it holds Albert's own settings and keys"
	case places.Of(dir).Layer == Hidden:
		why = "it is hidden, as a place for credentials or devices"
	case isSystemFolder(dir):
		why = "it belongs to the system"
	case InGit(dir):
		why = "it belongs to git"
	default:
		return nil
	}
	return fmt.Errorf("cannot use %q: %s; choose a folder of your own work, such as ~/projects/notes", dir, why)
}

func isSystemFolder(dir string) bool {
	if parent := path.Dir(dir); Within(parent, "/usr/src") || Within(parent, "/usr/local/src") {
		return false
	}
	return withinAnyFold(dir, under("/", "usr bin sbin lib lib32 lib64 libx32 etc boot nix snap var/spool System "+macSystemFolders)) ||
		slices.Contains(under("/", "home root Users opt var var/lib var/tmp tmp "+macSharedFolders), dir)
}
