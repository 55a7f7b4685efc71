package provider

import "slices"

// Preset is a provider that set-up offers, with its defaults. An empty field
// is one that the owner must give.
type Preset struct {
	Name, Title, BaseURL, Model, JudgeModel string
	NeedsKey                                bool
	// ContextTokens is how long a conversation may grow before it is compacted.
	ContextTokens int
}

// The providers' names.
const (
	anthropicName  = "anthropic"
	openAIName     = "openai"
	ollamaName     = "ollama"
	openRouterName = "openrouter"
	geminiName     = "gemini"
	compatibleName = "openai-compatible"
)

// Presets lists the providers in the order in which set-up offers them.
func Presets() []Preset {
	return []Preset{
		{
			Name: anthropicName, Title: "Anthropic", BaseURL: "https://api.anthropic.com",
			Model: "claude-sonnet-5-5", JudgeModel: "claude-haiku-5-5", NeedsKey: true, ContextTokens: 200_000,
		},
		{
			Name: openAIName, Title: "OpenAI", BaseURL: "https://api.openai.com/v1",
			Model: "gpt-6.2-sol", JudgeModel: "gpt-6-luna", NeedsKey: true, ContextTokens: 200_000,
		},
		{
			Name: ollamaName, Title: "Ollama", BaseURL: "http://127.0.0.1:11434",
			Model: "qwen3:8b", JudgeModel: "qwen3:8b", ContextTokens: 32_768,
		},
		{
			Name: openRouterName, Title: "OpenRouter", BaseURL: "https://openrouter.ai/api/v1",
			Model: "anthropic/claude-sonnet-5.5", JudgeModel: "anthropic/claude-haiku-5.5", NeedsKey: true, ContextTokens: 200_000,
		},
		{
			Name: geminiName, Title: "Google Gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai",
			Model: "gemini-3.8-flash", JudgeModel: "gemini-3.8-flash", NeedsKey: true, ContextTokens: 200_000,
		},
		{Name: compatibleName, Title: "Any Chat Completions server (llama.cpp, vLLM, LM Studio)", ContextTokens: 32_768},
	}
}

// PresetOf finds a provider by name.
func PresetOf(name string) (Preset, bool) {
	presets := Presets()
	at := slices.IndexFunc(presets, func(p Preset) bool { return p.Name == name })
	if at < 0 {
		return Preset{}, false
	}
	return presets[at], true
}
