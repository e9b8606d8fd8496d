"""An invented topic, model and proposer of the size that the wiki's curators work at.

The faults have the shares that were estimated from the curators' runs with o3, which `calibration`
prints beside the simulated ones, and the noise is o3's in `benchmarks.noise`. The rest is assumed:

- Examples help in half of the worlds. There they mend 23% of the errors, as one did for GPT-4.
- Other text does nothing or does harm, half and half. 15% of the rules about one column, remedies
  too, harm all the others.
- The proposer makes no more of whole tables and passages than of a list of errors, so the
  simulation cannot say whether a real one does.
"""
