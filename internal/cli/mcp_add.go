package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/mcp"
	"albert/internal/registry"
	"albert/internal/wording"
)

func (a *app) addMCPCommand() *cobra.Command {
	var given api.NewMCPServer
	var yes, token bool
	cmd := plainCommand("add NAME [-- COMMAND...]", "Add a local server, which runs in the sandbox from a pinned copy, or a remote one",
		"albert mcp add files -- npx -y @modelcontextprotocol/server-filesystem ~/work/notes\n"+
			"albert mcp add tracker --credential TRACKER_TOKEN -- node ~/src/tracker/index.js\n"+
			"albert mcp add wiki --url https://mcp.example.com/mcp --token < token.txt",
		func(ctx context.Context, args []string) (err error) {
			given.Name, given.Command = args[0], args[1:]
			if token {
				if given.Token, err = a.secretValue("the token"); err != nil {
					return err
				}
			}
			return a.addMCP(ctx, given, yes)
		})
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || cmd.ArgsLenAtDash() == 0 || (len(args) > 1) == (given.URL != "") {
			return misuse(cmd, errors.New("give a NAME, then either --url URL or -- COMMAND"))
		}
		return registry.CheckOwner(args[0])
	}
	flags := cmd.Flags()
	flags.BoolVarP(&yes, "yes", "y", false, "add it without asking")
	flags.StringVar(&given.URL, "url", "", "a remote server's Streamable HTTP endpoint")
	flags.BoolVar(&token, "token", false, "read its bearer token from the prompt or standard input")
	flags.StringArrayVar(&given.Grants.Reads, "read", nil, "a folder that it may read (repeatable)")
	flags.StringArrayVar(&given.Grants.Writes, "write", nil, "a workspace folder that it may change (repeatable)")
	flags.StringArrayVar(&given.Grants.Hosts, "host", nil, "a host that it may reach (repeatable)")
	flags.StringArrayVar(&given.Grants.Credentials, "credential", nil, "a secret that it may use on that secret's hosts (repeatable)")
	flags.StringArrayVarP(&given.Grants.Env, "env", "e", nil, "a NAME=value setting that is not secret (repeatable)")
	flags.StringVar(&given.Code, "code", "", "the folder that holds all of its code, if Albert does not find it")
	flags.IntVar(&given.TimeoutSeconds, "timeout", 0, "the seconds that a call may take (default 60)")
	return cmd
}

func (a *app) addMCP(ctx context.Context, given api.NewMCPServer, yes bool) error {
	return a.connected(ctx, func(c *client.Client) error {
		if given.URL == "" {
			status, err := client.Call(ctx, c, api.GetStatus, api.None{})
			if err != nil {
				return err
			}
			dir, err := os.MkdirTemp("", "albert-mcp")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			if err := a.locate(ctx, &given, downloader{dir, status.Workspaces}); err != nil {
				return err
			}
		}
		over := a.ifSlow("Asking the server for its tools.")
		server, err := client.Call(ctx, c, api.InspectServer, given)
		if over(); err != nil {
			return err
		}
		a.showServer(server)
		tools := wording.Plural(len(server.Tools), "tool")
		if err := a.agree(yes, fmt.Sprintf("Add %s with %s?", server.Name, tools)); err != nil {
			return err
		}
		return reseal(ctx, a, c, api.ConfirmServer, api.Ref{ID: server.ID},
			fmt.Sprintf("Added %s with %s. Each call asks; see `albert mcp declare --help`.", server.Name, tools))
	})
}

// locate gives a local server's files by their full paths, since the orchestrator
// has neither the owner's PATH nor their folder. A package is downloaded.
func (a *app) locate(ctx context.Context, given *api.NewMCPServer, d downloader) (err error) {
	program := given.Command[0]
	if err := checkProgramWord(program); err != nil {
		return err
	}
	switch {
	case filepath.Base(program) == "npx":
		err = a.downloadNPM(ctx, given, d)
	case filepath.Base(program) == "uvx":
		err = a.downloadPyPI(ctx, given, d)
	case !strings.Contains(program, "/") && !mcp.IsInterpreter(program) && !mcp.IsLauncher(program):
		given.Command[0], err = exec.LookPath(program)
	}
	if err != nil {
		return err
	}
	for i, word := range given.Command {
		flag, value, isFlag := strings.Cut(word, "=")
		switch {
		case isFlag && strings.HasPrefix(flag, "-"):
			given.Command[i] = flag + "=" + pathIfAny(value)
		case i > 0 && given.Command[i-1] != "-m" || strings.Contains(word, "/"):
			given.Command[i] = pathIfAny(word)
		}
	}
	for _, names := range [][]string{given.Grants.Reads, given.Grants.Writes} {
		for i, name := range names {
			names[i] = fullPath(name)
		}
	}
	if given.Code != "" {
		given.Code = fullPath(given.Code)
	}
	return nil
}

// checkProgramWord catches the forms in which other clients take a server. It
// does not quote the word, which may hold a token.
func checkProgramWord(word string) error {
	if _, err := os.Stat(fullPath(word)); err == nil {
		return nil
	}
	first, _, spaced := strings.Cut(word, " ")
	name, _, assigns := strings.Cut(first, "=")
	switch {
	case strings.HasPrefix(word, "{"):
		return errors.New(`JSON is not read; write its "command" and "args" after --, and its "env" as --env or --credential`)
	case strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://"):
		return errors.New("give a remote server's address with --url")
	case assigns && !strings.Contains(name, "/"):
		return errors.New("give a setting with --env NAME=value, or a stored secret with --credential NAME, before the --")
	case spaced && !strings.Contains(first, "/"):
		return errors.New("write the command after -- as separate words, with no quotes round the whole of it")
	}
	return nil
}

// pathIfAny makes a word absolute if it names a file or folder. A bare word such
// as "stdio" is left alone: a folder of that name would be granted by accident.
func pathIfAny(word string) string {
	if _, err := os.Stat(fullPath(word)); err != nil || !strings.ContainsAny(word, "./") {
		return word
	}
	return fullPath(word)
}

// fullPath also expands ~, which a shell leaves alone inside quotes.
func fullPath(name string) string {
	if user, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
		return filepath.Join(user, name[1:])
	}
	if full, err := filepath.Abs(name); err == nil {
		return full
	}
	return name
}
