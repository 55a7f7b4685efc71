package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"albert/internal/manpage"
	"albert/internal/sandbox/namespaces"
	"albert/internal/service"
)

// packagedProgram is where a package installs the binary.
const packagedProgram = "/usr/bin/albert"

// packagingCommand prints the files of a package, so that none is a second copy of what the code says.
func (a *app) packagingCommand(root *cobra.Command) *cobra.Command {
	file := func(name, short string, text func(program string) string) *cobra.Command {
		return plainCommand(name, short, "albert packaging "+name, func(context.Context, []string) error {
			_, err := io.WriteString(a.out, text(packagedProgram))
			return err
		})
	}
	cmd := group("packaging", "Print the files that a package installs",
		plainCommand("man", "Print the manual page", "albert packaging man",
			func(context.Context, []string) error { return manpage.Write(a.out, root) }),
		file("apparmor", "Print the AppArmor profile", namespaces.AppArmorProfile),
		file("unit", "Print the systemd user unit", service.PackagedUnit))
	cmd.Hidden = true
	return cmd
}
