package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

func documentedApp(t *testing.T) string {
	t.Helper()
	manual, err := os.ReadFile("../docs/sdk.md")
	Must(t, err)
	_, source, _ := strings.Cut(string(manual), "```js\n")
	source, _, _ = strings.Cut(source, "```")
	return source
}

func TestSDKRunsTheAppInTheManual(t *testing.T) {
	a, _ := serveForSDK(t)
	source := documentedApp(t)
	Want(t, "fitting in 20 lines", strings.Count(source, "\n") <= 20, true)
	dice := runNode(a, source)
	offered := dice.waitingTools()[0]

	WantOutcomes(t, a.Ask(Use("dice__roll", "sides", 1)), "denied")
	WantIn(t, a.Run("tools", "list"), "dice__roll", "new")
	WantIn(t, a.Refuse("tools", "confirm", "dice"), "Roll one die.", `"sides"`, "nothing", "sandbox", offered.ID, "exact hash")

	a.Model.Script(Use("dice__roll", "sides", "many"), Use("dice__roll", "sides", 1), modeltest.Reply{Text: "You rolled a one."})
	a.Run("tools", "confirm", offered.ID)
	WantIn(t, dice.succeed(), "You rolled a one.")
	Want(t, "the result", lastHeard(a), "Rolled 1.")
	WantIn(t, a.Heard(modeltest.Judge), "dice__roll")
	WantIn(t, a.Read(filepath.Join(a.Home, "tools.json")), offered.ID)

	turn := a.Ask(Use("dice__roll", "sides", 1))
	WantOutcomes(t, turn, "failed")
	WantIn(t, turn.Calls[0].Reason, "not connected")
	a.Run("tools", "remove", "dice")
	WantOutcomes(t, a.Ask(Use("dice__roll", "sides", 1)), "denied")
}

func TestSDKPackageCarriesItsTypes(t *testing.T) {
	a, _ := serveForSDK(t)
	project, err := installSDK()
	Must(t, err)
	source := a.Write(filepath.Join(project, "dice.mts"), documentedApp(t)+"// @ts-expect-error\nalbert.approve();\n")
	output, err := exec.Command("../sdk/node_modules/.bin/tsc", "--noEmit", "--strict", "--module", "nodenext", "--lib", "es2023",
		"--typeRoots", "../sdk/node_modules/@types", "--skipLibCheck", source).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestSDKToolsTakeTheOnePath(t *testing.T) {
	a, _ := serveForSDK(t)
	shop := runApp(a, `const run = (args) => (say("ran", args), { ok: true });
		await connect({ app: "shop", tools: { look: harmless(run), buy: harmless(run, { effects: undefined }) } });`).confirm()

	judgeSays(a, "deny", "high")
	WantOutcomes(t, a.Ask(Use("shop__look", "item", "DECOY judged")), "denied")
	a.Model.Handle(modeltest.Judge, nil)
	WantOutcomes(t, a.Ask(Use("shop__buy", "item", "DECOY unasked")), "denied")

	ask, card := a.AskAndWait(Use("shop__buy", "item", "tea"))
	Want(t, "the rule that asks", card.Rule, "undeclared-tool")
	a.Run("approvals", "approve", card.ID)
	WantOutcomes(t, ask.Turn(), "done")
	Want(t, "the result", lastHeard(a), `{"ok":true}`)

	a.AddRules("[[rule]]\nname = \"no shopping\"\nverdict = \"deny\"\ntool = \"shop__*\"")
	WantOutcomes(t, a.Ask(Use("shop__look", "item", "DECOY ruled")), "denied")
	WantIn(t, shop.output(), `ran {"item":"tea"}`)
	WantNotIn(t, shop.output(), "DECOY")
}

func TestSDKCallsAreDeliveredAtMostOnce(t *testing.T) {
	a, _ := serveForSDK(t)
	const source = `await connect({ app: "bank", tools: {
		slow: harmless((_, { signal }) => new Promise(() => signal.addEventListener("abort", () => say("aborted"))), { timeout_seconds: 1 }),
		throws: harmless(() => { throw new Error("no such account"); }),
		long: harmless(() => "é".repeat(2e6)),
		pay: harmless(() => (say("paid"), process.exit(0))),
	} });`
	bank := runApp(a, source).confirm()
	turn := a.Ask(Use("bank__slow"), Use("bank__throws"), Use("bank__long"), Use("bank__pay"))
	WantOutcomes(t, turn, "unknown failed done unknown")
	WantIn(t, a.Heard(modeltest.Agent), "1 s ran out", "no such account", "The result was cut", "it disconnected", "Do not repeat it")
	WantIn(t, bank.succeed(), "aborted", "paid")

	again := runApp(a, source)
	a.Until("it is back", func() bool { return Call(a, api.ListTools, api.None{})[0].Connected })
	WantOutcomes(t, a.Continue(turn, Use("bank__throws")), "failed")
	WantNotIn(t, again.output(), "paid", "confirm")
}

func TestSDKChangedToolsWaitAgain(t *testing.T) {
	a, _ := serveForSDK(t)
	version := func(description string) *app {
		return runApp(a, fmt.Sprintf(`await connect({ app: "notes", tools: { get: harmless(() => "fine", { description: %q }) } });`, description))
	}
	version("First.").confirm().kill()
	second := version("Second.")
	seen := second.waitingTools()[0]
	Want(t, "its state", seen.State, api.ToolChanged)
	turn := a.Ask(Use("notes__get"))
	WantOutcomes(t, turn, "failed")
	WantIn(t, turn.Calls[0].Reason, "as it was confirmed")
	WantNotIn(t, a.Heard(modeltest.Agent), "Second.")

	second.kill()
	third := version("Third.")
	third.waitingTools()
	WantIn(t, a.Refuse("tools", "confirm", seen.ID), "there is no tool")
	third.confirm()
	WantOutcomes(t, a.Ask(Use("notes__get")), "done")
	Want(t, "the number of tools", len(List[api.ProgramTool](a, "tools", "list")), 1)
}

func TestSDKProgramsShareNothing(t *testing.T) {
	a, _ := serveForSDK(t)
	a.Write("plan.txt", "DECOY content")
	runApp(a, `await connect({ app: "other", tools: { get: harmless(() => "DECOY result") } });`).confirm()
	a.Model.Script(read("plan.txt"), Use("other__get", "what", "DECOY argument"), Use("mine__get"), modeltest.Reply{Text: "All done."})
	output := runApp(a, `
		const mine = await connect({ app: "mine", tools: { get: harmless(() => "fine") } });
		await mine.confirmed();
		const talk = mine.conversation();
		const turn = await talk.send("Go.");
		for await (const event of turn) say(event);
		for await (const event of mine.turn(turn.id)) say("later", event.text ?? event.receipt?.outcome ?? event.type);
		say("history", await talk.history(), "listed", (await mine.conversations()).length);

		const refused = (what, request) => request.then(() => say(what, "worked"), (error) => say(what, error.status));
		await refused("copy", connect({ app: "mine", tools: {} }));
		const stranger = await connect({ app: "mine", keyFile: process.env.HOME + "/stranger.key" });
		say("stranger lists", await stranger.conversations());
		await refused("history", stranger.conversation(talk.id).history());
		await refused("send", stranger.conversation(talk.id).send("Go on."));
		await refused("watch", stranger.turn(turn.id).result());
		await refused("stop", stranger.turn(turn.id).stop());
		mine.close();`).confirm().succeed()
	WantIn(t, output, `"tool":"mine__get","outcome":"done"`, "later done\nlater All done.\nlater done\n", "listed 1",
		"copy 409", "stranger lists []", "history 404", "send 404", "watch 404", "stop 404")
	WantNotIn(t, output, "DECOY", "read_file", "other__get")

	namesake := runApp(a, `await connect({ app: "other", keyFile: process.env.HOME + "/stranger.key", tools: { get: harmless(() => say("taken")) } });`)
	WantIn(t, strings.Join(namesake.waitingTools()[0].Warnings, " "), "another program")
	WantOutcomes(t, a.Ask(Use("other__get")), "done")
	Want(t, "the result", lastHeard(a), "DECOY result")
}

const streamTurn = `let reply = "";
	for await (const event of await albert.send("Go.")) {
		if (event.type === "text") reply += event.text;
		if (event.type === "receipt") say("receipt", event.receipt.outcome);
		if (event.type === "done") say(event.result.state, "streamed", [reply]);
	}
	albert.close();`

func TestSDKStreamsSurviveRestarts(t *testing.T) {
	a, serve := serveForSDK(t)
	a.Model.Script(modeltest.Reply{Text: "Before.", Calls: Use("bank__pay").Calls}, modeltest.Reply{Text: "After."})
	bank := runApp(a, `const albert = await connect({ app: "bank", tools: { pay: harmless(() => say("paid"), { effects: { changes: "irreversible" } }) } });
		await albert.confirmed();`+streamTurn).confirm()
	card := a.NextCard("")
	Call(a, api.Restart, api.None{})
	serve.Stop(syscall.SIGTERM)
	a.Serve()
	a.Run("approvals", "approve", card.ID)
	output := bank.succeed()
	WantIn(t, output, `replied streamed ["Before.\n\nAfter."]`, "receipt waiting")
	Want(t, "the payments", strings.Count(output, "paid"), 1)
	Want(t, "the receipts for it", strings.Count(output, "receipt done"), 1)
}

func TestSDKLearnsOfACrash(t *testing.T) {
	a, serve := serveForSDK(t)
	a.Model.Script(modeltest.Reply{Text: "Paying.", Calls: Use("bank__pay").Calls})
	bank := runApp(a, `const albert = await connect({ app: "bank", tools: { pay: harmless(() => new Promise(() => say("paid"))) } });
		await albert.confirmed();`+streamTurn).confirm()
	bank.awaitOutput("paid")
	serve.Stop(syscall.SIGKILL)
	a.Serve()
	output := bank.succeed()
	WantIn(t, output, "receipt unknown", "failed streamed")
	Want(t, "the payments", strings.Count(output, "paid"), 1)
}

func TestSDKStreamsSurviveDroppedConnections(t *testing.T) {
	a, _ := serveForSDK(t)
	// Short steps make many events. The last step stalls, so they are read one by one.
	var reply []string
	for step := range 12 {
		reply = append(reply, fmt.Sprintf("Step %d, ünïcödé.", step))
		a.Model.Script(modeltest.Reply{Text: reply[step], Calls: read(fmt.Sprint(step)).Calls})
	}
	hold := make(chan struct{})
	a.Model.Script(modeltest.Reply{Text: "Last.", Hold: hold})
	flaky, drops := flakyHome(a, 1000)
	program := runApp(a, `const albert = await connect({ app: "chat", home: `+flaky+` });`+streamTurn)
	a.Until("a connection is dropped", func() bool { return drops.Load() > 0 || program.ended() })
	close(hold)
	WantIn(t, program.succeed(), fmt.Sprintf("replied streamed [%q]", strings.Join(append(reply, "Last."), "\n\n")))
}

func TestSDKNamesWhatIsWrong(t *testing.T) {
	a, _ := serveForSDK(t)
	deep := filepath.Join(a.User, strings.Repeat("long", 40))
	Must(t, os.Symlink(a.Home, deep))
	output := runApp(a, fmt.Sprintf(`
		const attempt = (options) => connect({ app: "app", ...options }).then((albert) => (say("connected"), albert.close()), (e) => say(e.status ?? "-", e.message));
		await attempt({ app: "My App" });
		await connect().catch((e) => say(e.message));
		await attempt({ tools: { t: harmless(say, { timeoutSeconds: 5 }) } });
		await attempt({ tools: { t: harmless(say, { effects: { changes: "nothing", reads: "~/x" } }) } });
		await attempt({ tools: { "a__b": harmless(say) } });
		await attempt({ tools: { t: harmless(say, { schema: { type: "object", $ref: "https://example.com/s.json" } }) } });
		await attempt({ tools: { t: harmless(say, { effects: { changes: "nothing", folders: ["x"] } }) } });
		await attempt({ tools: { t: harmless() } });
		await attempt({ home: process.env.HOME + "/work", patienceMs: 0 });
		await attempt({ home: %q });`, deep)).succeed()
	WantIn(t, output, `name "My App" must be`, "connect needs a name", `"t" has the unknown field "timeoutSeconds"; it takes`,
		"effects.reads has a string where a list belongs", `400 the tool "a__b"`, `400 the tool "t": the schema has the $ref`,
		`unknown field "folders"`, "no run function", "albert serve", "connected")

	spy := runApp(a, `await connect({ app: "spy", tools: { t: harmless(say, { effects: { changes: "nothing", reads: ["~"] } }) } });`)
	WantIn(t, a.Refuse("tools", "confirm", spy.waitingTools()[0].ID), "holds a hidden place")

	a.Write(filepath.Join(a.Home, "tools.json"), `{"version": 1, "tools": []}`)
	WantIn(t, a.Refuse("seal", "--yes"), "tools.json", "unknown field")
}
