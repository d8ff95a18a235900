package result

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Check says whether a result may be written as dir: it must be absent, empty
// or an earlier result, and none of that result's own files may be an input.
// Files that the user has added to an earlier result are kept.
func Check(dir string, inputs []string) error {
	own, _, err := survey(dir)
	for _, name := range own {
		for _, input := range inputs {
			if sameFile(filepath.Join(dir, name), input) {
				return message.Errorf("writing %s would replace the input %s; choose another folder with {out}", dir, input)
			}
		}
	}
	return err
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// survey sorts the entries of dir into an earlier result's own and the user's.
func survey(dir string) (own, users []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, message.Errorf("%s cannot hold a result; choose another folder with {out}: %w", dir, err)
	}
	ix, err := readIndex(dir)
	if err != nil {
		return nil, nil, message.Errorf("%s holds something other than a result of this tenmix, and is left alone; choose another folder with {out}", dir)
	}
	for _, entry := range entries {
		if name := entry.Name(); name == indexName || slices.Contains(ix.Files, name) && !entry.IsDir() {
			own = append(own, name)
		} else {
			users = append(users, name)
		}
	}
	return own, users, nil
}

// replace fills a folder beside dir, and then puts it in dir's place.
func replace(ctx context.Context, dir string, files []File, last File) error {
	if _, _, err := survey(dir); err != nil {
		return err
	}
	place, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(place); err == nil {
		place = target
	}
	draft := filepath.Join(filepath.Dir(place), draftName())
	if err = fill(ctx, draft, files, last); err == nil {
		var moved bool
		if moved, err = install(draft, place); moved {
			return err
		}
	}
	return errors.Join(fmt.Errorf("writing %s: %w", dir, err), os.RemoveAll(draft))
}

func draftName() string { return ".tenmix-" + rand.Text()[:10] }

func fill(ctx context.Context, dir string, files []File, last File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	errs := make([]error, len(files))
	if err := parallel.For(ctx, len(files), func(i int) { errs[i] = create(ctx, dir, files[i]) }); err != nil {
		return err
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return create(ctx, dir, last)
}

func create(ctx context.Context, dir string, file File) error {
	f, err := os.OpenFile(filepath.Join(dir, file.Name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = f.Close() })() // the next write fails
	w := bufio.NewWriterSize(f, 64<<10)
	if err = file.Write(ctx, w); err == nil {
		err = w.Flush()
	}
	return errors.Join(err, f.Close())
}

// install puts the draft in place, and reports whether it got there. Of what
// was there before, the user's files move over and only the result's own are deleted.
func install(draft, place string) (moved bool, err error) {
	own, users, err := survey(place)
	if err != nil {
		return false, err
	}
	for _, name := range users {
		if _, err := os.Lstat(filepath.Join(draft, name)); err == nil {
			return false, fmt.Errorf("%s is not part of the earlier result, and would be replaced; move it away", name)
		}
	}
	info, err := os.Stat(place)
	if err != nil {
		err = os.Rename(draft, place)
		return err == nil, err
	}
	_ = os.Chmod(draft, info.Mode()) // a private folder stays private, where the file system has modes
	old, err := swap(draft, place)
	if err != nil {
		return false, err
	}
	for _, name := range users {
		err = errors.Join(err, os.Rename(filepath.Join(old, name), filepath.Join(place, name)))
	}
	for _, name := range own {
		err = errors.Join(err, os.Remove(filepath.Join(old, name)))
	}
	return true, errors.Join(err, os.Remove(old))
}

// swap puts the draft in place, and returns where the folder that was there went.
func swap(draft, place string) (old string, err error) {
	if exchange(draft, place) == nil {
		return draft, nil
	}
	// Not every file system can do it in one step.
	old = draft + "-old"
	if err := os.Rename(place, old); err != nil {
		return "", err
	}
	if err := os.Rename(draft, place); err != nil {
		return "", errors.Join(err, os.Rename(old, place))
	}
	return old, nil
}
