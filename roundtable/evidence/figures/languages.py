"""The words that the check needs in each language. To add a language, add an entry here and one in spelled.py."""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """Each list is parted by spaces. In the last four, `_` stands for a space and `*` for any ending."""

    names: str
    estimate: str
    unverified: str
    small: str  # words that carry no subject
    general: str  # words that could be said of any amount
    reporting: str  # they attribute a quotation
    drafting: str  # they introduce words to send
    proposing: str  # they put an amount forward
    introducing: str  # they make the citation that follows a part of the sentence


LANGUAGES = {
    "en": Language(
        "english",
        " (est.)",
        " (unverified quote)",
        small="the a an and or but if of on in to for from with by at as is are was were be been it its this that "
        "we our you your they their not no will would could should can may has have had do does than then so about "
        "all also any more most less only just each per over under up out into after before now still there what "
        "which who when while because plus roughly around nearly some need needs get gets make makes take takes",
        general="cost price amount total sum figure number value budget spend spent line item new extra year yearly "
        "annual annually month monthly week weekly day current planned plan actual forecast approved estimate "
        "estimated expected save saving pay unit note percent thousand million dollar euro pound usd eur gbp one two "
        "three five first next last",
        reporting="says said wrote writes written states stated told tells reads quot* according_to per calls called "
        "notes noted warns warned confirm* replied reports reported promis* specifies requires provides put_it "
        "words clause section schedule",
        drafting="send say tell write reply draft* announce post suggest* wording template propos*",
        proposing="offer* propos* counter* ask* bid cap* limit* ceiling floor set raise* cut* reduc* lower* increas* "
        "if unless once when until up_to at_most at_least no_more_than above below over under exceed* pass* target* "
        "budget* allow* approv* reserve pilot* trial* try start* commit* negotiat* push seek request* suggest* "
        "recommend* should would_like hold keep go_to move_to take accept* sign* order* buy pay spend give plan* want*",
        introducing="according_to per in see from by under of",
    ),
    "de": Language(
        "german deutsch",
        " (geschätzt)",
        " (Zitat nicht belegt)",
        small="der die das den dem des ein eine einen einem einer eines und oder aber wenn von vom im zu zum zur für "
        "mit bei auf aus ist sind war wird werden würde würden wir uns unser unsere sie es nicht kein keine hat haben "
        "als auch nur noch pro je etwa rund um bis nach über unter mehr dass sich",
        general="kosten kostet preis betrag summe gesamt insgesamt wert posten neu neue neues neuen jahr jahre "
        "jährlich monat monate monatlich woche tag geplant prozent tausend millionen",
        reporting="sagt sagte schreibt schrieb laut heißt steht zufolge nennt bestätigt* zitat wörtlich klausel ziffer",
        drafting="senden schicken schreiben sagen entwurf vorschlag formulierung",
        proposing="biet* anbiet* angebot* gegenangebot* vorschlag* schlage* erhöh* senk* begrenz* deckel* höchstens "
        "mindestens maximal wenn falls sobald bis_zu über unter ziel* freigeb* verhand* forder* soll* empfehl* auf",
        introducing="laut gemäß in siehe aus nach",
    ),
    "fr": Language(
        "french français",
        " (estimation)",
        " (citation non vérifiée)",
        small="le la les un une des du de et ou mais si en au aux pour par avec sur dans est sont était sera serait "
        "nous notre nos vous ils elle ce cette ces ne pas qui que plus moins environ soit",
        general="coût coûts coûte coûterait prix montant somme valeur poste nouveau nouvelle an ans année annuel "
        "annuelle mois mensuel semaine jour prévu mille",
        reporting="dit écrit selon d'après indique précise stipule affirme déclar* confirm* prévoit article",
        drafting="envoy* écrire écrivez dire dites brouillon formulation",
        proposing="offr* propos* contre* demand* plafon* limit* fix* augment* port* rédui* baiss* si jusqu* au_plus "
        "au_moins dépass* objectif* négoci* recommand*",
        introducing="selon d'après dans voir",
    ),
    "es": Language(
        "spanish español",
        " (estimado)",
        " (cita sin verificar)",
        small="el la los las un una unos unas y o pero si de del en al para por con es son era será sería nuestro "
        "nuestra nuestros su sus se lo no que más menos cada este esta hay",
        general="coste costes costo cuesta costaría precio importe monto suma valor partida nuevo nueva año años anual "
        "mes meses mensual semana día previsto presupuesto ciento mil millones",
        reporting="dice dijo escribe escribió según indica establece afirma señala confirm* cláusula",
        drafting="envia* envía* escribir escriba decir diga borrador",
        proposing="ofre* ofert* propon* propu* contra* ped* pid* tope limit* límite fij* sub* aument* reduc* baj* si "
        "hasta como_máximo al_menos super* objetivo* negoci* recom*",
        introducing="según en véase ver",
    ),
    "pt": Language(
        "portuguese português",
        " (estimativa)",
        " (citação não verificada)",
        small="o a os as um uma e ou mas se de do da dos das em no na nos nas ao para por com é são era será seria "
        "nosso nossa seu sua não que mais menos cada este esta há cerca",
        general="custo custos custa custaria preço montante soma valor novo nova ano anos anual mês meses mensal "
        "semana dia previsto orçamento cento mil milhões",
        reporting="diz disse escreve escreveu segundo conforme indica estabelece afirma confirm* cláusula",
        drafting="envi* escrever escreva dizer diga rascunho",
        proposing="ofere* ofert* prop* contra* ped* teto limit* fix* sub* aument* reduz* baix* se até no_máximo "
        "pelo_menos ultrapass* meta* negoci* recom*",
        introducing="segundo conforme em ver",
    ),
    "ja": Language(
        "japanese 日本語",
        "（推定）",
        "（引用は未確認）",
        small="",
        general="費用 金額 合計 総額 価格 予算 年間 年額 月額 毎月 毎年 年度 項目 単位 万円 千円 億円 円 年 月 日 "
        "約 新 万 億 額 ドル ユーロ パーセント コスト",
        reporting="述べ 言っ 言い 書かれ 書いて によると によれば とある とあり 記載 明記 発言 規定",
        drafting="送る 送っ 送り 伝え 文案 文面 下書き",
        proposing="提案 提示 上限 下限 まで 以上 以下 以内 場合 なら "
        "超え 引き上げ 引き下げ 設定 目標 交渉 にする とする",
        introducing="",
    ),
}


def code_of(language: str) -> str:
    """The code for "de", "de-CH" or "Swiss German". It is empty for a language that is not here."""
    words = re.findall(r"[^\W_]+", language.casefold())
    named = (code for code, each in LANGUAGES.items() if code in words[:1] or set(each.names.split()) & set(words))
    return next(named, "")


def any_of(words: Callable[[Language], str]) -> str:
    """A pattern for one list's words in every language. Those in Latin letters must stand alone."""
    listed = dict.fromkeys(word for language in LANGUAGES.values() for word in words(language).split())
    latin = (word.replace("_", " ").replace("*", r"\w*") for word in listed if word < "\u3000")
    return "|".join([rf"\b(?:{'|'.join(latin)})\b", *(word for word in listed if word >= "\u3000")])
