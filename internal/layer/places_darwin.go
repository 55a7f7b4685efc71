package layer

const (
	// Homebrew's var folder holds the data of its servers, and is left out.
	macSystemPaths = `Library/Developer/CommandLineTools Applications/Xcode.app/Contents Library/Frameworks Library/Java
		opt/homebrew/bin opt/homebrew/sbin opt/homebrew/lib opt/homebrew/opt opt/homebrew/Cellar opt/homebrew/Frameworks
		opt/homebrew/include opt/homebrew/share opt/homebrew/etc/ca-certificates opt/homebrew/etc/openssl@3/openssl.cnf`
	// ~/Library also holds iCloud Drive and other synced folders, so it is not hidden whole.
	macHiddenInHome = `Library/Application\ Support Library/Accounts Library/Containers Library/Cookies Library/Group\ Containers
		Library/HTTPStorages Library/LaunchAgents Library/Mail Library/Messages Library/Preferences Library/Safari .zsh_sessions .bash_sessions`
	macSystemFolders = "Library Applications private/etc private/var/db private/var/at private/var/run opt/homebrew"
	macSharedFolders = "Volumes private private/tmp private/var private/var/tmp private/var/root private/var/folders"
)
