package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/contacts"
	"albert/internal/mail/address"
	"albert/internal/visible"
	"albert/internal/wording"
)

// contactBatch keeps a request under its limit even if every profile is full.
const contactBatch = 200

func (a *app) contactsCommand() *cobra.Command {
	var query api.ContactQuery
	list := listing[api.Contact]{
		short: "List the contacts", example: "albert contacts list --search muller",
		fetch: func(ctx context.Context, c *client.Client) ([]api.Contact, error) {
			return client.Call(ctx, c, api.ListContacts, query)
		},
		empty: "No contacts were found. `albert contacts add` and `import` add some.", header: "ID NAME TRUST MAIL PHONE",
		row: func(x api.Contact) []string {
			return []string{x.ID, brief(x.Profile.Name), string(x.Trust), brief(strings.Join(x.Profile.Addresses, ", ")), brief(strings.Join(x.Profile.Phones, ", "))}
		},
	}.command(a)
	list.Flags().StringVar(&query.Query, "search", "", "only those with these words")
	trust := a.command("trust CONTACT LEVEL", "Set trust: none, known (the reply policy covers them) or trusted (the mail watcher can admit them too)",
		"albert contacts trust bob@example.com known", func(ctx context.Context, c *client.Client, args []string) error {
			level := api.TrustLevel(strings.ToLower(args[1]))
			_, err := client.Call(ctx, c, api.TrustContact, api.ContactTrust{ID: args[0], Trust: level})
			if err == nil {
				a.printf("The trust of %s is now %q.\n", visible.Line(args[0]), level)
			}
			return err
		})
	remove := a.command("remove CONTACT", "Forget a contact with its exchanges", "albert contacts remove bob@example.com", a.onRef(api.RemoveContact, "Removed"))
	show := view(a, "show CONTACT", "Show a contact with its exchanges", `albert contacts show "Bob Stone"`, byID(api.GetContact), a.showContact)
	return group("contacts", "Keep the address book; CONTACT is an id, an address or a whole name",
		list, show, a.contactAddCommand(), a.contactEditCommand(), remove, trust, a.contactImportCommand())
}

func (a *app) showContact(contact api.Contact) {
	fields := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				a.field(label, value)
			}
		}
	}
	p := contact.Profile
	fields("Name", p.Name)
	fields("Id", contact.ID)
	fields("Trust", string(contact.Trust))
	fields("Mail", p.Addresses...)
	fields("Phone", p.Phones...)
	fields("Works at", p.Organization)
	fields("Birthday", p.Birthday)
	fields("Notes", strings.Split(p.Notes, "\n")...)
	for i, action := range p.Pending {
		a.field("Pending", fmt.Sprintf("%d. %s", i+1, action))
	}
	if len(contact.Exchanges) > 0 {
		a.printf("\nExchanges, as a model summed them up (untrusted):\n")
	}
	for _, exchange := range contact.Exchanges {
		a.printf("  %s  %s\n", when(exchange.Time), visible.Line(exchange.Summary))
	}
}

func profileFlags(cmd *cobra.Command, p *api.Profile) {
	flags := cmd.Flags()
	flags.StringArrayVar(&p.Addresses, "mail", nil, "add a mail address; repeat for more")
	flags.StringArrayVar(&p.Phones, "phone", nil, "add a phone number; repeat for more")
	flags.StringArrayVar(&p.Pending, "pending", nil, "add something still to be done; repeat for more")
	flags.StringVar(&p.Organization, "organization", "", "where they work")
	flags.StringVar(&p.Birthday, "birthday", "", "their birthday")
	flags.StringVar(&p.Notes, "notes", "", "anything else")
}

func (a *app) saveContact(ctx context.Context, c *client.Client, edit api.ContactEdit) error {
	saved, err := client.Call(ctx, c, api.SaveContact, edit)
	if err == nil {
		a.showContact(saved)
	}
	return err
}

func (a *app) contactAddCommand() *cobra.Command {
	var given api.Profile
	cmd := a.command("add NAME", "Add a contact, with no trust", `albert contacts add "Bob Stone" --mail bob@example.com`,
		func(ctx context.Context, c *client.Client, args []string) error {
			given.Name = args[0]
			return a.saveContact(ctx, c, api.ContactEdit{Profile: given})
		})
	profileFlags(cmd, &given)
	return cmd
}

func (a *app) contactEditCommand() *cobra.Command {
	var given api.Profile
	var dropped []string
	var done []int
	var cmd *cobra.Command
	cmd = a.command("edit CONTACT", "Change a contact; a new address gets the contact's trust",
		`albert contacts edit "Bob Stone" --mail bob@example.org --drop bob@example.com --done 1`,
		func(ctx context.Context, c *client.Client, args []string) error {
			contact, err := client.Call(ctx, c, api.GetContact, api.Ref{ID: args[0]})
			if err != nil {
				return err
			}
			p := &contact.Profile
			if err := dropEntries(p, dropped, done); err != nil {
				return err
			}
			p.Addresses, p.Phones, p.Pending = append(p.Addresses, given.Addresses...), append(p.Phones, given.Phones...), append(p.Pending, given.Pending...)
			for flag, field := range map[string]*string{"name": &p.Name, "organization": &p.Organization, "birthday": &p.Birthday, "notes": &p.Notes} {
				if cmd.Flags().Changed(flag) {
					*field = cmd.Flag(flag).Value.String()
				}
			}
			return a.saveContact(ctx, c, api.ContactEdit{ID: contact.ID, Profile: *p})
		})
	profileFlags(cmd, &given)
	cmd.Flags().String("name", "", "a new name")
	cmd.Flags().StringArrayVar(&dropped, "drop", nil, "remove an address or a phone number")
	cmd.Flags().IntSliceVar(&done, "done", nil, "remove the pending action with this number")
	return cmd
}

func dropEntries(p *api.Profile, dropped []string, done []int) error {
	for _, entry := range dropped {
		normal, _ := address.Normal(entry)
		before := len(p.Addresses) + len(p.Phones)
		named := func(one string) bool { return one == entry || one == normal }
		if p.Addresses, p.Phones = slices.DeleteFunc(p.Addresses, named), slices.DeleteFunc(p.Phones, named); len(p.Addresses)+len(p.Phones) == before {
			return fmt.Errorf("this contact has no address or number %q, so nothing was changed", entry)
		}
	}
	for _, number := range done {
		if number < 1 || number > len(p.Pending) {
			return fmt.Errorf("this contact has no pending action %d, so nothing was changed", number)
		}
		p.Pending[number-1] = "" // saving drops blanks
	}
	return nil
}

func (a *app) contactImportCommand() *cobra.Command {
	var trust string
	cmd := a.command("import FILE", "Add the contacts of a vCard file; those that exist stay as they are", "albert contacts import contacts.vcf",
		func(ctx context.Context, c *client.Client, args []string) error {
			return a.importContacts(ctx, c, args[0], api.TrustLevel(strings.ToLower(trust)))
		})
	cmd.Flags().StringVar(&trust, "trust", string(api.TrustNone), "the trust of every contact that is added")
	return cmd
}

func (a *app) importContacts(ctx context.Context, c *client.Client, path string, trust api.TrustLevel) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	cards, err := contacts.ReadVCards(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	total := api.ContactsImported{Remarks: cards.Remarks}
	for batch := range slices.Chunk(cards.Profiles, contactBatch) {
		done, err := client.Call(ctx, c, api.ImportContacts, api.ContactImport{Profiles: batch, Trust: trust})
		if err != nil {
			return fmt.Errorf("after adding %s: %w", wording.Plural(total.Added, "contact"), err)
		}
		total.Added, total.Present, total.Remarks = total.Added+done.Added, total.Present+done.Present, append(total.Remarks, done.Remarks...)
	}
	for _, remark := range total.Remarks {
		a.warnf("%s\n", visible.Line(remark))
	}
	a.printf("Added %s with the trust %q; %d already there.\n", wording.Plural(total.Added, "contact"), trust, total.Present)
	return nil
}
