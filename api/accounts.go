package api

var (
	// ListAccounts lists the mail and calendar accounts. No route gives a credential.
	ListAccounts = Route[None, []Account]{"/v1/accounts/list", Owner}
	// SuggestAccount gives the settings to start from for an address: those of the
	// account that has it, or else its provider's usual ones.
	SuggestAccount = Route[AccountQuery, Account]{"/v1/accounts/suggest", Owner}
	// AddAccount logs in to each server with a password, and only then saves the
	// account, reseals and restarts. It replaces one of the same name and address.
	AddAccount = Route[NewAccount, None]{"/v1/accounts/add", Admin}
	// BeginAccountSignIn starts a sign-in at Google, and ends any earlier one.
	BeginAccountSignIn = Route[NewAccount, AccountSignIn]{"/v1/accounts/google/begin", Admin}
	// FinishAccountSignIn waits for the owner to agree, then does what AddAccount does.
	FinishAccountSignIn = Route[Ref, None]{"/v1/accounts/google/finish", Admin}
	// RemoveAccount removes an account and its credentials, reseals and restarts.
	RemoveAccount = Route[Ref, None]{"/v1/accounts/remove", Admin}
)

// Account is a mail or calendar account.
type Account struct {
	// ID is the account's name.
	ID       string `json:"id"`
	Address  string `json:"address"`
	Username string `json:"username"`
	// IMAP and SMTP are host:port, and CalDAV is a URL. Each is empty if unused.
	IMAP   string `json:"imap"`
	SMTP   string `json:"smtp"`
	CalDAV string `json:"caldav"`
	// Auth is password or google.
	Auth string `json:"auth"`
	// ClientID is the owner's OAuth client at Google.
	ClientID string `json:"client_id,omitempty"`
	// Issuer, when set, is a server that stands in for Google's.
	Issuer string `json:"issuer,omitempty"`
}

// AccountQuery is an address and a way to log in, which may be empty.
type AccountQuery struct {
	Address string `json:"address"`
	Auth    string `json:"auth,omitempty"`
}

// NewAccount is an account with the secret that proves it.
type NewAccount struct {
	Account Account `json:"account"`
	// Secret is the password, or for Google the secret of the OAuth client.
	Secret string `json:"secret"`
}

// AccountSignIn is a sign-in that waits for the owner.
type AccountSignIn struct {
	ID string `json:"id"`
	// URL is Google's page. It must be opened on the machine that Albert runs on.
	URL string `json:"url"`
}
