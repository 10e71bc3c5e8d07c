"""Draw a neighbourhood, pairs and the loss into plots.png. Needs the `plot` extra."""

from gensim.test.utils import datapath
from gensim.utils import simple_preprocess
from matplotlib import pyplot

from gensim_glove import GloVe
from gensim_glove.plot import plot_loss, plot_neighbors, plot_pairs

with open(datapath("lee_background.cor"), encoding="utf-8") as stories:
    model = GloVe([simple_preprocess(story) for story in stories], epochs=30)

figure, (left, middle, right) = pyplot.subplots(1, 3, figsize=(16, 5), layout="constrained")
plot_neighbors(model.wv, "fire", topn=15, ax=left)
plot_pairs(model.wv, [("israel", "israeli"), ("australia", "australian"), ("india", "indian")], ax=middle)
plot_loss(model, ax=right)
figure.savefig("plots.png")
print("wrote plots.png")
