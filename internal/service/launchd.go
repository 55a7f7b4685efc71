package service

import (
	"fmt"
	"html"
	"path/filepath"
)

const label = "local.albert"

const plistText = `<?xml version="1.0" encoding="UTF-8"?>
<!-- %s -->
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array><string>%s</string><string>serve</string></array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ThrottleInterval</key><integer>%d</integer>
	<key>ExitTimeOut</key><integer>%d</integer>
	<key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`

func launchd(s Spec) Service {
	var variables string
	for _, variable := range s.environment() {
		variables += fmt.Sprintf("\t\t<key>%s</key><string>%s</string>\n", variable[0], html.EscapeString(variable[1]))
	}
	path, log := filepath.Join(s.UserHome, "Library", "LaunchAgents", label+".plist"), filepath.Join(s.Home, "service.log")
	domain := fmt.Sprintf("gui/%d", s.UID)
	unload := Command{"launchctl", "bootout", domain + "/" + label}
	return Service{
		Path: path, AtLogin: true, ownLine: "<string>" + html.EscapeString(s.Home) + "</string>",
		Text:   fmt.Sprintf(plistText, marker, label, html.EscapeString(s.Program), variables, restartSeconds, stopSeconds, html.EscapeString(log)),
		Unload: unload, Start: []Command{{"launchctl", "bootstrap", domain, path}}, Stop: []Command{unload},
		Active: Command{"launchctl", "print", domain + "/" + label}, Log: Command{"tail", log},
	}
}
