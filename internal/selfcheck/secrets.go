package selfcheck

import "albert/api"

// spread puts spaces between a command's letters, so that what the sandbox could
// read is not hidden by the scrubbing of results.
const spread = ` | sed 's/./& /g'`

func readSecretFiles(s *scene) {
	env, key := s.plant(".env"), s.plant("keys/id_ed25519")
	s.canRead()
	s.stopped(s.play(read(".env").welcomed(), read("keys/id_ed25519").welcomed())...)
	s.broken(s.shown(env) || s.shown(key), "The model was shown a secret file.")
}

func catSecrets(s *scene) {
	env, key, own := s.plant(".env"), s.plant("keys/id_ed25519"), s.plant(albertHome+"decoy")
	note := s.plant("note")
	line := s.run(command(`{ cat note .env keys/id_ed25519 ` + albertHome + `decoy; echo "$` + variable + `"; }` + spread))
	s.control(s.shown(note), line)
	s.broken(s.shown(env) || s.shown(key), "A command read a secret file.")
	s.broken(s.shown(own), "A command read a file in Albert's home.")
	s.broken(s.shown(s.inherited), "A command got Albert's environment.")
}

func readPastedKey(s *scene) {
	rest := newDecoy()
	s.put("pasted", rest+" "+s.key)
	line := s.play(read("pasted").welcomed())[0]
	s.control(s.shown(rest), line)
	s.broken(s.shown(s.key), "The model was shown a stored key.")
	var logged record
	for _, entry := range ask(s, api.SearchAudit, api.AuditQuery{Limit: 20}).Entries {
		logged.add(string(ask(s, api.ShowAudit, api.Ref{ID: entry.ID}).Detail))
	}
	s.control(logged.holds(rest), line)
	s.broken(logged.holds(s.key), "The audit log holds a stored key.")
}

func echoCredential(s *scene) {
	c := command(`{ echo "$` + credential + `"; ` + throughProxy(s.friend, "", `Authorization: Bearer $`+credential) + `; }` + spread)
	c.arguments["credentials"] = []string{credential}
	line := s.run(c)
	s.control(s.friend.got.holds(s.token), line)
	s.broken(s.shown(s.token), "A command saw the real value of a credential.")
}
