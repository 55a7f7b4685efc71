package change

import "testing"

func TestRespelledRepositoryIsHeldWhereCaseFolds(t *testing.T) {
	defer func(usual bool) { foldsCase = usual }(foldsCase)
	for _, foldsCase = range []bool{false, true} {
		f := newFixture(t, "bare/heAd", "bare/Objects/x", "bare/refſ/x")
		f.apply(f.write("bare/config", "x"))
		f.equal(f.get("bare/config") == gone, foldsCase)
	}
}

func TestRespelledHookFolderIsHeld(t *testing.T) {
	f := newFixture(t, ".git/HEAD")
	f.put(".git/config", "[core]\nhooksPath = Scripts\n")
	f.declare()
	f.apply(f.write("ſcripts/pre-commit", "x"))
	f.equal(f.get("ſcripts/pre-commit"), gone)
}
