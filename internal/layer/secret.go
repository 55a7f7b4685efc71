package layer

import (
	"path"
	"slices"
	"strings"
)

// hasSecretName reports whether name, or a folder above it, is named like
// something that holds credentials.
func hasSecretName(name string) bool {
	parent := ""
	for element := range strings.SplitSeq(strings.ToLower(name), "/") {
		if secretElement(parent, element) {
			return true
		}
		parent = element
	}
	return false
}

func secretElement(parent, name string) bool {
	name = original(name)
	switch name {
	case "", ".envrc", "go.env":
		return false
	case ".ssh", ".gnupg", ".aws", ".azure", ".password-store",
		".netrc", "_netrc", ".git-credentials", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd",
		".s3cfg", ".vault-token", ".dockercfg", ".dev.vars", ".credentials.json", "credentials.json",
		"credentials.tfrc.json", "application_default_credentials.json", "kubeconfig":
		return true
	case "config":
		return parent == ".kube"
	case "config.json":
		return parent == ".docker"
	case "credentials", "credentials.toml":
		return parent == ".cargo" || parent == ".gem"
	}
	if strings.HasPrefix(name, ".env") {
		return !isTemplate(name)
	}
	return secretExtension(parent, name) || isSSHKey(name)
}

// original strips the marks that editors and people put on a copy of a file.
func original(name string) string {
	switch extension := path.Ext(name); extension {
	case ".bak", ".backup", ".old", ".orig", ".save":
		return strings.TrimSuffix(name, extension)
	default:
		return strings.TrimSuffix(name, "~")
	}
}

func secretExtension(parent, name string) bool {
	switch path.Ext(name) {
	case ".env":
		return !isTemplate(name)
	case ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".keychain", ".keychain-db", ".tfstate":
		return true
	case ".key":
		return !isPublic(name)
	case ".pem":
		return !isPublic(name) && !isCertificate(parent, name)
	default:
		return false
	}
}

func isSSHKey(name string) bool {
	kind, ok := strings.CutPrefix(name, "id_")
	if !ok {
		kind, ok = strings.CutPrefix(name, "ssh_host_")
	}
	return ok && path.Ext(name) != ".pub" && hasWord(kind, "rsa", "dsa", "ecdsa", "ed25519")
}

func isTemplate(name string) bool {
	return hasWord(name, "example", "sample", "template", "tmpl", "tpl", "dist", "schema")
}

func isPublic(name string) bool {
	return hasWord(name, "pub", "public", "pubkey", "publickey") && !strings.Contains(name, "priv")
}

// isCertificate tells the PEM files that TLS clients need from those that may hold a key.
func isCertificate(parent, name string) bool {
	if strings.Contains(name, "key") || strings.Contains(name, "priv") {
		return false
	}
	return parent == "ca-certificates" || hasWord(name, "ca", "cacert", "cacerts", "rootca", "root", "roots",
		"cert", "certs", "certificate", "certificates", "crt", "crl", "csr", "chain", "fullchain", "bundle", "dhparam")
}

func hasWord(name string, words ...string) bool {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(".-_ ", r) }) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}

// ToolchainSettings are the folders of a system root, besides the root itself,
// whose entries may be credentials. Deeper down are only programs and libraries.
func ToolchainSettings() []string { return []string{"etc", "conf"} }

func toolchainSecret(p Path) bool {
	name, rest, _ := strings.Cut(strings.TrimPrefix(p.Name[len(p.Root):], "/"), "/")
	if slices.Contains(ToolchainSettings(), name) {
		name, _, _ = strings.Cut(rest, "/")
	}
	switch name = strings.ToLower(name); name {
	case "credentials", "credentials.toml", "auth.json", "auth.toml", "npmrc", ".npmrc", ".yarnrc.yml",
		"pip.conf", ".condarc", "settings.xml", "settings-security.xml", "gradle.properties", "nuget.config":
		return true
	default:
		if path.Base(p.Root) == "certs" && path.Ext(name) == ".pem" { // a trust store, with a name for each authority
			return hasWord(name, "key", "privkey", "private") && !isPublic(name)
		}
		return secretElement("", name)
	}
}
