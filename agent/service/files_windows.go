package service

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
)

// checkDataDir refuses a folder that holds what others may need.
func checkDataDir(path string) error {
	entries, err := os.ReadDir(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case len(entries) > 0 && !slices.ContainsFunc(entries, isDataLock):
		return fmt.Errorf("%s holds %q, which other users may need; name a folder of its own with --data", path, entries[0].Name())
	}
	return nil
}

func isDataLock(entry fs.DirEntry) bool { return entry.Name() == "rouse.lock" }

// makePrivate closes a folder to all but the account, the system and the
// administrators. They also become its owner, as anyone may have made it first.
func makePrivate(path, account string) error {
	rules := "O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"
	if !strings.EqualFold(account, "LocalSystem") {
		id, _, _, err := windows.LookupSID("", account)
		if err != nil {
			return err
		}
		rules += "(A;OICI;FA;;;" + id.String() + ")"
	}
	descriptor, err := windows.SecurityDescriptorFromString(rules)
	if err != nil {
		return err
	}
	owner, _, ownerErr := descriptor.Owner()
	list, _, listErr := descriptor.DACL()
	if err := errors.Join(ownerErr, listErr, os.MkdirAll(path, 0o700)); err != nil {
		return err
	}
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts, owner, nil, list, nil)
}

// recreateFile makes a new file, which takes its folder's access rules and not
// those of one that was there.
func recreateFile(path, content string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
