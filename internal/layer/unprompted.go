package layer

import (
	"path"
	"strings"
)

// RunsUnprompted reports whether the owner's shell, editor, git or another
// agent may run this file, or what it names, without being told to.
func RunsUnprompted(name string) bool {
	parent := ""
	for element := range strings.SplitSeq(Fold(name), "/") {
		if unpromptedElement(parent, element) {
			return true
		}
		parent = element
	}
	return false
}

func unpromptedElement(parent, name string) bool {
	switch name {
	case // git and its hook runners
		".git", ".bare", ".gitconfig", ".gitmodules", ".githooks", ".husky", ".pre-commit-config.yaml",
		"lefthook.yml", "lefthook.yaml", ".lefthook.yml", "lefthook-local.yml",
		// shells, on starting or on entering a folder
		".envrc", ".direnv", ".autoenv", "mise.toml", ".mise.toml", "mise.local.toml", ".mise.local.toml",
		".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".profile",
		".zshrc", ".zshenv", ".zprofile", ".zlogin", ".xprofile", ".gdbinit", ".lldbinit",
		// editors
		".vscode", ".idea", ".zed", ".helix", ".devcontainer", ".devcontainer.json",
		".exrc", ".vimrc", ".nvimrc", ".nvim.lua", ".lazy.lua", ".dir-locals.el",
		// other agents
		".claude", ".codex", ".cursor", ".gemini", ".windsurf", ".continue", ".opencode", ".roo", ".kiro",
		".mcp.json", "opencode.json", "opencode.jsonc", ".aider.conf.yml":
		return true
	case "autostart", "systemd", "fish", "git":
		return parent == ".config"
	case "hooks":
		return parent == ".github" || path.Ext(parent) == ".git"
	default:
		return path.Ext(name) == ".code-workspace"
	}
}
