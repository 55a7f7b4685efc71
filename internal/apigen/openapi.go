package main

import (
	"encoding/json"
	"maps"
)

type object = map[string]any

const overview = "Every route is a POST of one JSON object. x-access is the weakest caller that may use it: " +
	"admin (the admin socket, or a browser just after its login), owner (also any browser that has logged in), " +
	"agent (also the agent socket) or anyone (the web port, with no token)."

func openAPI(api description) []byte {
	paths, schemas := object{}, object{}
	for _, r := range api.routes {
		paths[r.path] = object{"post": operation(r)}
	}
	for _, t := range api.types {
		described := schema(t.shape, t.doc)
		if len(t.values) > 0 {
			described["enum"] = t.values
		}
		schemas[t.name] = described
	}
	document, _ := json.MarshalIndent(object{ // holds only strings, slices and maps
		"openapi":  "3.1.0",
		"info":     object{"title": "Albert", "version": "1", "description": overview},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"components": object{
			"schemas":         schemas,
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"responses": object{"Error": object{
				"description": "Why the request failed.", "content": content("application/json", shape{kind: "ref", ref: "Error"}),
			}},
		},
	}, "", "  ")
	return append(document, '\n')
}

func operation(r route) object {
	answer := object{"description": "The answer.", "content": content("application/json", r.out)}
	if r.streams() {
		answer = object{"description": "Events, each with one such value as its data.", "content": content("text/event-stream", r.out)}
	}
	described := object{
		"operationId": r.name, "description": r.doc, "x-access": r.access,
		"requestBody": object{"required": true, "content": content("application/json", r.in)},
		"responses":   object{"200": answer, "default": object{"$ref": "#/components/responses/Error"}},
	}
	if r.access == "anyone" {
		described["security"] = []object{}
	}
	return described
}

func content(mediaType string, s shape) object {
	return object{mediaType: object{"schema": schema(s, "")}}
}

func schema(s shape, doc string) object {
	described := object{"type": s.kind, "format": s.format, "description": doc}
	switch s.kind {
	case "ref":
		described["type"], described["$ref"] = "", "#/components/schemas/"+s.ref
	case "array":
		described["items"] = schema(*s.item, "")
	case "map":
		described["type"], described["additionalProperties"] = "object", schema(*s.item, "")
	case "object":
		properties, required := object{}, []string{}
		for _, f := range s.fields {
			properties[f.name] = schema(f.shape, f.doc)
			if !f.optional {
				required = append(required, f.name)
			}
		}
		described["properties"], described["required"] = properties, required
	}
	maps.DeleteFunc(described, func(_ string, value any) bool { return value == "" })
	return described
}
