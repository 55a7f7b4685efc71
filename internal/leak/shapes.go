package leak

import "slices"

// long stands for a length that the issuer does not fix.
const long = 4096

// shapes lists what Find knows. Where two match at one place, the first names the kind.
func shapes() []shape {
	return slices.Concat(
		tokens("AWS access key", base32, 16, 16, "AKIA", "ASIA"),
		tokens("AWS Bedrock key", base64, 100, long, "ABSK"),
		assigned("AWS secret key", base64, 40, 40, "secret_access_key", "SECRET_ACCESS_KEY", "ecretAccessKey"),
		assigned("Azure storage key", base64, 88, 88, "AccountKey"),
		assigned("Azure access key", base64, 44, 44, "SharedAccessKey"),
		tokens("Google API key", urlSafe, 35, 35, "AIza"),
		tokens("Google OAuth secret", urlSafe, 28, 28, "GOCSPX-"),
		tokens("Google access token", dotted, 60, long, "ya29."),
		tokens("DigitalOcean token", hex, 64, 64, "dop_v1_", "doo_v1_", "dor_v1_"),
		tokens("Fly.io token", base64, 100, long, "fm2_"),
		tokens("Heroku key", urlSafe, 36, 80, "HRKU-"),
		tokens("Netlify token", alphanumeric, 36, 36, "nfp_"),
		tokens("Tailscale key", urlSafe, 30, 100, "tskey-"),
		tokens("Vault token", urlSafe, 24, long, "hvs.", "hvb."),
		tokens("Doppler token", alphanumeric, 40, 44, "dp.pt."),
		tokens("Pulumi token", hex, 40, 40, "pul-"),
		tokens("Databricks token", hex, 32, 32, "dapi"),
		tokens("PlanetScale credential", dotted, 32, 64, "pscale_tkn_", "pscale_pw_"),
		tokens("Supabase token", hex, 40, 40, "sbp_"),
		tokens("Grafana token", urlSafe, 41, 41, "glsa_"),

		tokens("Anthropic API key", urlSafe, 40, long, "sk-ant-"),
		tokens("OpenAI API key", urlSafe, 40, long, "sk-proj-", "sk-svcacct-", "sk-admin-"),
		tokens("OpenAI API key", alphanumeric, 48, 48, "sk-"),
		tokens("OpenRouter API key", hex, 64, 64, "sk-or-v1-"),
		tokens("Hugging Face token", alphanumeric, 34, 34, "hf_"),
		tokens("Groq API key", alphanumeric, 52, 52, "gsk_"),
		tokens("xAI API key", alphanumeric, 80, 80, "xai-"),
		tokens("Perplexity API key", alphanumeric, 48, 48, "pplx-"),

		tokens("GitHub token", alphanumeric, 36, 251, "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
		tokens("GitHub token", urlSafe, 70, 244, "github_pat_"),
		tokens("GitLab token", urlSafe, 20, 300, "glpat-", "gldt-", "glrt-", "glptt-"),
		tokens("npm token", alphanumeric, 36, 36, "npm_"),
		tokens("PyPI token", urlSafe, 50, long, "pypi-AgE"),
		tokens("RubyGems key", hex, 48, 48, "rubygems_"),
		tokens("Docker Hub token", urlSafe, 27, 64, "dckr_pat_"),
		tokens("Atlassian token", urlSafe, 150, long, "ATATT3"),
		tokens("Linear API key", alphanumeric, 40, 40, "lin_api_"),
		tokens("Notion token", alphanumeric, 46, 46, "ntn_"),
		tokens("Postman API key", urlSafe, 59, 59, "PMAK-"),

		tokens("Slack token", urlSafe, 30, 300, "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xapp-"),
		tokens("Slack webhook", path, 40, 80, "hooks.slack.com/services/"),
		tokens("Discord webhook", path, 80, 120, "discord.com/api/webhooks/"),
		tokens("SendGrid key", dotted, 66, 66, "SG."),
		tokens("Stripe key", alphanumeric, 24, 247, "sk_live_", "rk_live_"),
		tokens("Shopify token", hex, 32, 32, "shpat_", "shpss_", "shpca_"),
		tokens("Square credential", urlSafe, 22, 43, "sq0atp-", "sq0csp-"),

		tokens("age secret key", alphanumeric, 58, 58, "AGE-SECRET-KEY-1"),
		[]shape{
			{"Telegram bot token", ":AA", telegramToken},
			{"private key", "-----BEGIN ", privateKey},
			{"password in a URL", "://", urlPassword},
		},
	)
}
