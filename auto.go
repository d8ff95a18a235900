package tenmix

import "context"

// auto is the default estimator. It makes a rough fit with wild cells held in
// check, lets that fit's residuals choose the loss, and finishes under it.
func (p *problem) auto(ctx context.Context) (*tucker, error) {
	start, err := p.startOr(ctx, func() (*tucker, error) { return p.marginStart(ctx, p.ranks, p.tamed()) })
	if err != nil {
		return nil, err
	}
	var cautious loss
	if !p.sample().mostlyZero {
		if cautious, err = p.cautiousLoss(ctx, start, 0.5); err != nil {
			return nil, err
		}
	}
	if cautious.width != 0 {
		if hubs, err := p.hubFit(ctx, start); err != nil {
			return nil, err
		} else if hubs != nil {
			start, cautious = hubs, loss{}
		}
	}
	t, err := p.roughFit(ctx, start, cautious)
	if err != nil {
		return nil, err
	}
	if l, err := p.robustLoss(ctx, t); err != nil {
		return nil, err
	} else if l.width != 0 {
		return p.robustFit(ctx, t, l)
	}
	if cautious.width != 0 { // the large residuals are not noise of a kind to discount
		if t, err = p.roughFit(ctx, t, loss{}); err != nil {
			return nil, err
		}
	}
	pl := p.finalPlan(t.anchored, loss{})
	pl.leaps = p.gaps == nil
	return p.solve(ctx, t, pl)
}

func (p *problem) finalPlan(anchored []bool, l loss) plan {
	return plan{ranks: p.ranks, anchored: anchored, loss: l, tolerance: p.Tolerance, sweeps: p.MaxSweeps}
}
