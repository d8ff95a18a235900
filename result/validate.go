package result

import (
	"fmt"

	"github.com/tenmix/tenmix"
)

// validate fails if what was read cannot be a fit.
func (f folder) validate(fit *tenmix.Fit) error {
	if err := fit.Check(); err != nil {
		return fmt.Errorf("the result %s is damaged: %w", f.dir, err)
	}
	return nil
}
