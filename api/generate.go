package api

//go:generate go run albert/internal/apigen ..
