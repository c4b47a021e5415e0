"""All that the app and the command line use of this feature."""

from lamina.core.recall.everywhere import plan_global
from lamina.core.recall.listing import Listed, listing, recallable_at, would_recall
from lamina.core.recall.model import Recallable
from lamina.core.recall.stopping import plan_stop
from lamina.core.recall.switching import is_switched_on, plan_switch
from lamina.core.recall.wording import message
