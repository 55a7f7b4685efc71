package inference

import (
	"slices"
	"strings"

	"albert/internal/model/provider"
)

// allowed gives all that a request to an endpoint may hold. Nothing in it makes
// a provider fetch or run something, or read what it has stored.
func allowed(path string) shape {
	switch path {
	case provider.MessagesPath:
		return messagesRequest()
	case provider.ResponsesPath:
		return responsesRequest()
	default:
		return chatRequest()
	}
}

// allowedBetas keeps those of Anthropic's beta features that only shape a reply.
func allowedBetas(header string) string {
	features := []string{"interleaved-thinking", "thinking-binding-controls", "fine-grained-tool-streaming", "structured-outputs", "effort"}
	var kept []string
	for beta := range strings.SplitSeq(header, ",") {
		if beta = strings.TrimSpace(beta); slices.Contains(features, strings.TrimRight(beta, "-0123456789")) {
			kept = append(kept, beta)
		}
	}
	return strings.Join(kept, ",")
}

// cached is object for what may also carry a mark for the prompt cache.
func cached(scalars string, others fields) shape {
	if others == nil {
		others = fields{}
	}
	others["cache_control"] = object("type ttl", nil)
	return object(scalars, others)
}

// usualTier leaves out the service tiers that make a token cost more.
func usualTier() shape { return oneOf("auto", "default", "flex") }

func chatRequest() shape {
	part := byType(fields{
		"text":      cached("type text", nil),
		"image_url": cached("type", fields{"image_url": object("detail", fields{"url": inline})}),
		"file":      cached("type", fields{"file": object("filename", fields{"file_data": inline})}),
	})
	call := cached("id index", fields{
		"type": oneOf("function"), "function": object("name arguments", nil),
		"extra_content": object("", fields{"google": object("thought_signature", nil)}),
	})
	message := cached("role name tool_call_id refusal reasoning reasoning_content", fields{
		"content": textOr(listOf(part)), "tool_calls": listOf(call),
		"reasoning_details": listOf(object("type id index format text summary data signature", nil)),
	})
	function := byType(fields{"function": cached("type", fields{"function": object("name description strict", fields{"parameters": schema})})})
	return object("model stream store temperature top_p top_k seed max_tokens max_completion_tokens frequency_penalty presence_penalty "+
		"parallel_tool_calls reasoning_effort verbosity prompt_cache_key user", fields{
		"messages": listOf(message), "tools": listOf(function), "tool_choice": textOr(function),
		"service_tier": usualTier(), "stop": textOr(listOf(scalar)), "stream_options": object("include_usage", nil),
		"reasoning": object("effort max_tokens enabled exclude", nil), "usage": object("include", nil),
		"response_format": object("type", fields{"json_schema": object("name description strict", fields{"schema": schema})}),
	})
}

func responsesRequest() shape {
	content := textOr(listOf(byType(fields{
		"input_text":  object("type text", nil),
		"output_text": object("type text", fields{"annotations": listOf(scalar), "logprobs": listOf(scalar)}),
		"refusal":     object("type refusal", nil),
		"input_image": object("type detail", fields{"image_url": inline}),
		"input_file":  object("type filename", fields{"file_data": inline}),
	})))
	message := object("type id role status phase", fields{"content": content})
	thoughts := listOf(object("type text", nil))
	item := byType(fields{
		"": withMember("role", message), "message": message,
		"function_call":           object("type id call_id name arguments status", nil),
		"function_call_output":    object("type id call_id status", fields{"output": content}),
		"custom_tool_call":        object("type id call_id name input status", nil),
		"custom_tool_call_output": object("type id call_id", fields{"output": content}),
		"reasoning":               object("type id encrypted_content status", fields{"summary": thoughts, "content": thoughts}),
	})
	ownTool := byType(fields{
		"function": object("type name description strict", fields{"parameters": schema}),
		"custom":   object("type name description", fields{"format": object("type syntax definition", nil)}),
	})
	return object("model stream store instructions temperature top_p max_output_tokens parallel_tool_calls truncation prompt_cache_key user", fields{
		"input": textOr(listOf(item)), "tools": listOf(ownTool), "tool_choice": textOr(ownTool),
		"service_tier": usualTier(), "include": listOf(oneOf("reasoning.encrypted_content")), "reasoning": object("effort summary", nil),
		"text": object("verbosity", fields{"format": object("type name description strict", fields{"schema": schema})}),
	})
}

// withMember tells a message from an id alone, which would name a stored item.
func withMember(name string, rest shape) shape {
	return func(value any) error {
		if members, _ := value.(map[string]any); members[name] == nil {
			return errShape
		}
		return rest(value)
	}
}

func messagesRequest() shape {
	text := cached("type text citations", nil)
	source := object("media_type data", fields{"type": oneOf("base64", "text")})
	image, document := cached("type", fields{"source": source}), cached("type title context", fields{"source": source})
	block := byType(fields{
		"text": text, "image": image, "document": document,
		"thinking": object("type thinking signature", nil), "redacted_thinking": object("type data", nil),
		"tool_use": cached("type id name", fields{"input": opaque, "caller": object("", fields{"type": oneOf("direct")})}),
		"tool_result": cached("type tool_use_id is_error", fields{
			"content": textOr(listOf(byType(fields{"text": text, "image": image, "document": document}))),
		}),
	})
	ownTool := cached("type name description strict eager_input_streaming", fields{"input_schema": schema})
	return cached("model stream max_tokens temperature top_p top_k", fields{
		"system": textOr(listOf(byType(fields{"text": text}))), "messages": listOf(object("role", fields{"content": textOr(listOf(block))})),
		"tools": listOf(byType(fields{"": ownTool, "custom": ownTool})), "tool_choice": object("type name disable_parallel_tool_use", nil),
		"stop_sequences": listOf(scalar), "metadata": object("user_id", nil),
		"thinking":      object("type budget_tokens display", fields{"block_binding": object("prefix_mismatch_behavior", nil)}),
		"output_config": object("effort", fields{"format": object("type", fields{"schema": schema})}),
	})
}
