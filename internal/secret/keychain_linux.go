package secret

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	secretService = "org.freedesktop.secrets"
	probeTimeout  = 3 * time.Second
)

// probeKeychain asks the Secret Service whether its default keyring is ready.
// It launches no session bus and shows no dialog.
func probeKeychain() error {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return errors.New("there is no session bus")
	}
	defer bus.Close()
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		return errors.New("the session bus does not answer")
	}
	var keyring dbus.ObjectPath
	err = bus.Object(secretService, "/org/freedesktop/secrets").
		CallWithContext(ctx, "org.freedesktop.Secret.Service.ReadAlias", 0, "default").Store(&keyring)
	if err != nil {
		return fmt.Errorf("no Secret Service answers (%w)", err)
	}
	if keyring == "/" {
		return errors.New("it has no default keyring")
	}
	var locked bool
	if err := bus.Object(secretService, keyring).StoreProperty("org.freedesktop.Secret.Collection.Locked", &locked); err != nil {
		return err
	}
	if locked {
		return errKeychainLocked
	}
	return nil
}
