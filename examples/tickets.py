"""A support team's day with one index of its tickets."""

from gensim_glove import DocGloVe, Documents


def tickets(texts_by_id):
    """In place of Documents("tickets.csv", text="body", labels="id")."""
    return Documents({"id": list(texts_by_id), "body": list(texts_by_id.values())}, text="body", labels="id")


so_far = {
    "T-1": "My new card has not arrived yet.",
    "T-2": "I lost my card on the train. Please block it.",
    "T-3": "The app shows error E4012 when I log in.",
    "T-4": "My Klarna payment was declined.",
    "T-5": "My Paypal payment was declined.",
    "T-6": "Please close the account of Ana Benítez.",
}
today = {"T-7": "My new card has not arrived yet!", "T-8": "Both of our cards were stolen in Zürich."}
open_ids = ["T-3", "T-5", "T-7", "T-8"]

model = DocGloVe(tickets(so_far), preview_words=12)
model.add_documents(tickets(today))
model.update_documents(tickets({"T-3": "The app shows error E4021 when I log in."}))
model.remove_documents(["T-6"])

for question in "I keep getting E4021", "card stolen in Zurich":
    for tag, _ in model.search(question, topn=1, among=open_ids):
        print(f"{question}: {tag}, {model.preview(tag)}")
print("Duplicates:", model.duplicate_groups())
