package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/visible"
)

const signInTimeout = 10 * time.Minute

// SignIn is a sign-in at Google that waits for the owner's browser to come back.
type SignIn struct {
	// URL is the page where the owner agrees.
	URL string

	client          *oauth2.Config
	state, verifier string
	answer          chan url.Values
	open            context.Context
	// Close stops listening. That happens by itself after ten minutes.
	Close func()
}

// BeginSignIn listens on loopback for Google's redirect.
func BeginSignIn(settings registry.Account, clientSecret secret.Value) (*SignIn, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen for Google's answer: %w", err)
	}
	s := &SignIn{client: oauthClient(settings, clientSecret), state: rand.Text(), verifier: oauth2.GenerateVerifier(), answer: make(chan url.Values, 1)}
	s.client.RedirectURL = "http://" + listener.Addr().String()
	// Google gives a refresh token only when it has shown the consent page.
	s.URL = s.client.AuthCodeURL(s.state, oauth2.AccessTypeOffline, oauth2.ApprovalForce,
		oauth2.S256ChallengeOption(s.verifier), oauth2.SetAuthURLParam("login_hint", settings.Address))
	s.open, s.Close = context.WithTimeout(context.Background(), signInTimeout)
	server := &http.Server{Handler: http.HandlerFunc(s.redirected), ReadTimeout: requestTimeout, WriteTimeout: requestTimeout}
	go func() { _ = server.Serve(listener) }() // ends at Shutdown
	context.AfterFunc(s.open, func() { _ = server.Shutdown(context.Background()) })
	return s, nil
}

// redirected ignores a request without the state, so that no other page or
// local user can end the sign-in or slip in a code of their own.
func (s *SignIn) redirected(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(s.state)) != 1 {
		http.Error(w, "This is not the sign-in that Albert is waiting for.", http.StatusBadRequest)
		return
	}
	select {
	case s.answer <- query:
	default: // a reload of the page
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	fmt.Fprintln(w, "Albert has Google's answer. You can close this tab.")
}

// Wait gives the credentials once the owner has agreed, and closes the sign-in.
func (s *SignIn) Wait(ctx context.Context) (Credentials, error) {
	defer s.Close()
	select {
	case answer := <-s.answer:
		return s.exchange(ctx, answer)
	case <-s.open.Done():
		return Credentials{}, errors.New("the sign-in was not finished in time, or another was begun; start it again")
	case <-ctx.Done():
		return Credentials{}, ctx.Err()
	}
}

func (s *SignIn) exchange(ctx context.Context, answer url.Values) (Credentials, error) {
	if answer.Get("code") == "" {
		return Credentials{}, fmt.Errorf("the sign-in was refused (%q); start it again, and agree on Google's page", visible.Clip(answer.Get("error"), 40))
	}
	token, err := fetchToken(ctx, s.client, func(ctx context.Context) (*oauth2.Token, error) {
		return s.client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(s.verifier))
	})
	if err != nil {
		return Credentials{}, err
	}
	if token.RefreshToken == "" {
		return Credentials{}, errors.New("no refresh token came from Google; check that the OAuth client is of the Desktop type")
	}
	granted, listed := token.Extra("scope").(string)
	for _, scope := range s.client.Scopes {
		if listed && !slices.Contains(strings.Fields(granted), scope) {
			return Credentials{}, fmt.Errorf("access to %s was not granted; start again, and tick every box on Google's page", scope)
		}
	}
	return Credentials{Secret: secret.New(token.RefreshToken), ClientSecret: secret.New(s.client.ClientSecret)}, nil
}
