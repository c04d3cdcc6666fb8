"""Every key of a spec, with how it is read and what it means.

The keys are fields of plain dataclasses, since importing a validation library takes longer than
training XOR does.
"""

from pdpsim.spec.schema.keys import keys_of
from pdpsim.spec.schema.net import (
    MOST_ACTIVE,
    NEAREST,
    UNIT_TYPES,
    UNITS_ON,
    ConnectionSpec,
    LayerSpec,
    Response,
    by_layer,
    response_mapping,
)
from pdpsim.spec.schema.settings import (
    LEARNING_KEYS,
    SETTLING_KEYS,
    TRAINING_KEYS,
    Columns,
    Fold,
    Settling,
    Training,
    read_fold,
)
from pdpsim.spec.schema.spec import TOP_KEYS, Spec
