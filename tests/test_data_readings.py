"""Which columns hold what, and which class is which: read rightly, or refused with a command for each reading."""

import random

import numpy as np
import pytest

from commands import run
from data_files import explained, offered, pairs, pairs_in, table
from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.choices import Choices
from skainet_parity.review.samples.sources import file_samples

ECHO = " / ".join(f"{t},{p},{0.2 + 0.6 * p:.1f}" for t, p in [(1, 1)] * 5 + [(0, 0)] * 4 + [(0, 1)])

READ = {
    # The words of a header
    "gold_label,predLabel / 1,1 / 0,1": "11 01",
    "GROUNDTRUTH,ypred / 1,1 / 0,1": "11 01",
    "Actual Outcome,Model Prediction / 1,1 / 0,1": "11 01",
    "true_sentiment,predicted_sentiment / 1,1 / 0,1": "11 01",
    "correct_label,guess / 1,1 / 0,1": "11 01",
    "references,predictions / 1,1 / 0,1": "11 01",
    "class,Scored Labels / 1,1 / 0,1": "11 01",
    "sex,Survived,Survived_pred / 0,1,1 / 1,0,1": "11 01",
    # Headers that only sound like a role
    "x,y,label,pred / 0.5,0.25,1,1 / 2,7.5,0,1": "11 01",
    "y_true,y_pred,true_positive,prediction_correct / 1,1,1,1 / 0,1,0,0 / 0,0,0,1": "11 01 00",
    "EstimatedSalary,actual_age,label,pred / 19000,31,1,1 / 20000,45,0,1": "11 01",
    "prediction_id,label,pred / 0,1,1 / 1,0,1 / 2,0,0 / 3,0,0 / 4,1,0": "11 01 00 00 10",
    "credit_score,p_value,label,pred / 700,0.1,1,1 / 350,0.9,0,1": "11 01",
    "label,pred,score / 1,1,5 / 0,1,2 / 0,0,4": "11 01 00",
    "label,score,output,category / 1,.9,a text,hats / 0,.4,another,shoes": "11 00",
    "y_true,category,p1 / 1,0,.9 / 0,1,.2": "11 00",
    "label,pred,y / 1,1,120 / 0,1,33": "11 01",
    "label,pred,correct / 1,1,1 / 0,1,0 / 0,0,1": "11 01 00",
    "truth,pred,same / 1,1,True / 0,1,False / 0,0,True": "11 01 00",
    "Actual Class,Predicted Class,Truth / 1,1,True / 0,0,True / 1,0,False": "11 00 10",
    "Actual,Predicted,Truth / 1,1,1 / 0,0,1 / 0,0,1 / 0,1,0": "11 00 00 01",
    "label,pred,prediction_result / 1,1,True / 0,0,True / 1,0,False": "11 00 10",
    # Two columns that say the same
    "label,target,y_pred / 1,1,1 / 0,0,1": "11 01",
    "true_name,pred_name,true_label,pred_label / ill,ill,0,0 / fit,ill,1,0 / fit,fit,1,1 / fit,fit,1,1": "00 10 11 11",
    "label,label_id,pred / cat,1,1 / dog,0,1": "11 01",
    "label,logit_0,logit_1,prob_0,prob_1 / 1,-1,1,.1,.9 / 0,-1,0,.3,.7": "11 01",
    # The confidence in the predicted class
    "true_label,pred_label,pred_prob / 1,1,0.99 / 0,0,0.98": "11 00",
    "label,pred,score / 1,1,0.7 / 0,0,0.9 / 1,0,0.6": "11 00 10",
    "label,pred,probability / 1,1,70 / 0,0,90 / 1,0,60": "11 00 10",
    "label,pred,score / 2,2,0.4 / 0,1,0.9": "22 01",
    "label,pred,confidence,p0,p1 / 1,1,.8,.2,.8 / 1,0,.9,.9,.1": "11 10",
    "label,pred,prob / 1,1,.8 / 0,0,.9 / 1,0,.2 / 0,1,.3": "11 00 10 01",
    # PyCaret 3 and 2
    "age,target,prediction_label,prediction_score / 3,1,1,0.8 / 4,1,0,0.7 / 5,0,0,0.9": "11 10 00",
    "Store7,Purchase,prediction_label,prediction_score / No,MM,MM,0.8 / Yes,MM,CH,0.7 / No,CH,CH,0.9": "11 10 00",
    "Class variable,prediction_label,prediction_score_0,prediction_score_1 / 1,1,.2,.8 / 1,0,.7,.3": "11 10",
    "target,Label,Score / 1,1,0.8 / 1,0,0.7 / 0,0,0.9": "11 10 00",
    "Purchase,Label,Score / MM,MM,0.8 / MM,CH,0.7 / CH,CH,0.9": "11 10 00",
    f"target,Label,Score / {ECHO}": "11 " * 5 + "00 " * 4 + "01",
    # caret and yardstick
    '"","pred","obs","M","R","rowIndex","Resample" / "1","R","R",.2,.8,1,"F1" / "2","R","M",.5,.5,2,"F1"': "11 01",
    "obs,M,R / R,.2,.8 / M,.4,.6": "11 01",
    "obs,cat,dog,fox / cat,.2,.1,.7 / dog,.1,.6,.3": "02 11",
    "truth,Class1,Class2,predicted / Class2,.1,.9,Class2 / Class1,.4,.6,Class2": "11 01",
    "row_ids,truth,response / 1,M,M / 2,R,M": "00 10",
    "truth,estimate / a,a / a,b": "00 01",
    "species,.pred_class,.pred_cat,.pred_dog / dog,dog,.1,.9 / cat,dog,.4,.6 / cat,cat,.8,.2": "11 01 00",
    "truth,.pred_yes,.pred_no / yes,.9,.1 / yes,.4,.6": "11 10",
    "truth,.pred_TRUE,.pred_FALSE / TRUE,.9,.1 / TRUE,.4,.6": "11 10",
    # Hugging Face
    "text,true_label,label,score / a,POSITIVE,POSITIVE,0.99 / b,POSITIVE,NEGATIVE,0.98": "11 10",
    "text,sentiment,label,score / a,joy,joy,0.99 / b,joy,anger,0.98 / c,anger,anger,0.9": "11 10 00",
    "label,predicted_label,score / 1,LABEL_1,0.99 / 1,LABEL_0,0.98": "11 10",
    "label,prediction / 1,POSITIVE / 1,NEGATIVE / 0,NEGATIVE": "11 10 00",
    'label_ids,logits / 1,"[-1.5, 2.0]" / 1,[0.5 -0.5]': "11 10",
    "label,pred / tensor(1),tensor(1) / tensor(1),0": "11 10",
    # Score headers that name their classes
    "label,prob_yes,prob_no / yes,.9,.1 / no,.1,.9 / yes,.2,.8": "11 00 10",
    "label,prob_true,prob_false / True,.9,.1 / False,.1,.9 / True,.2,.8": "11 00 10",
    "label,positive_score,negative_score / positive,.9,.1 / positive,.2,.8": "11 10",
    "label,prob_pos,prob_neg / 1,.9,.1 / 1,.2,.8": "11 10",
    "label,prob_pos,prob_neu,prob_neg / positive,.8,.1,.1 / negative,.2,.7,.1": "00 21",
    "label,prob_class_1,prob_class_0 / 1,.9,.1 / 1,.2,.8": "11 10",
    "label,class_0_prob,class_1_prob / 1,.1,.9 / 1,.8,.2": "11 10",
    "label,P(y=0),P(y=1) / 1,.1,.9 / 1,.8,.2": "11 10",
    "label,prob_1,prob_-1 / 1,.9,.1 / -1,.2,.8 / 1,.2,.8": "11 00 10",
    "label,p0,p1 / 1,.1,.9 / 1,.8,.2": "11 10",
    "label,pred_0,pred_1 / 1,.1,.9 / 1,.8,.2": "11 10",
    "label,0,1,2 / 1,.1,.7,.2 / 0,.1,.1,.8": "11 02",
    "label,prob_not_spam,prob_spam / not spam,.9,.1 / spam,.8,.2": "00 10",
    "label,prob_dog,prob_cat / dog,.9,.1 / cat,.8,.2": "00 10",
    "label,p_N,p_P / P,.1,.9 / N,.2,.8": "11 01",
    "label,prob_left,prob_up,prob_right / left,.2,.1,.7 / up,.1,.8,.1": "02 11",
    "label,score_0,score_1,score_max / 1,.1,.9,.9 / 1,.8,.2,.8": "11 10",
    "label,prob_cat,prob_dog,prob_entropy / dog,.4,.6,.97 / cat,.1,.9,.47": "11 01",
    # A single score
    "label,prob_yes / yes,.9 / no,.6 / yes,.7": "11 01 11",
    "label,prob_no / yes,.1 / no,.4 / no,.7": "11 01 00",
    "label,prob_ham / ham,.9 / spam,.6 / spam,.1": "11 01 00",
    "label,Probability_Malignant / 1,.9 / 0,.6 / 0,.1": "11 01 00",
    "y_true,y_pred / 1,.9 / 0,.6 / 0,.1": "11 01 00",
    "label,score / 1,.9 / 1,.8": "11 11",
    "label,logit / 1,0.3 / 0,-1.2 / 1,2.0 / 0,-0.1": "11 00 11 00",
    "label,log_prob / 1,-0.1 / 1,-0.9": "11 10",
    "label,score / 1,1.3 / 0,-1.2": "11 00",
    "label,score / 1,3.2 / 0,0.1 / 0,5": "11 00 01",
    "label,probability / 1,92.5 / 0,12.0 / 0,3.1 / 1,77": "11 00 00 11",
    "label,Probability (%) / 1,92 / 1,12": "11 10",
    # The order of the classes
    "label,pred / yes,yes / yes,yes": "11 11",
    "label,pred / no,no": "00",
    "label,pred / Positive,positive": "11",
    "label,pred / O,O / ARG0,O": "11 01",
    "label,pred / fox,fox / émeu,fox": "11 01",
    "label,pred / +,+ / -,+ / -,-": "11 01 00",
    "label,pred / y,y / n,y": "11 01",
}

OFFERED = {
    # Another column could be the targets or the predictions
    "label,gold,pred / 1,1,1 / 0,1,1": ["11 11", "11 01"],
    "label,Survived,pred / n0,worn,worn / n0,worn,worn": ["00 00", "01 01"],
    "label,label,pred / 1,1,1 / 0,1,1": ["11 01", "11 11"],
    "label,pred,pred_v2 / 1,1,1 / 0,0,1": ["11 00", "11 01"],
    "actual,p_new,p_base / 1,.9,.4 / 0,.2,.1": ["11 00", "10 00"],
    "true_a,true_b,pred_a,pred_b / 1,0,1,1 / 0,1,0,1": ["11 00", "01 11"],
    "Survived,Predicted,Truth / 1,1,True / 0,0,True / 0,1,False": ["11 00 01", "11 10 01"],
    "Class,Predicted,Truth / 1,1,True / 0,0,True / 0,1,False": ["11 00 01", "11 10 01"],
    "label,y_pred,score / 1,1,0.9 / 1,1,0.4 / 0,0,0.1": ["11 11 00", "11 10 00"],
    "label,pred,prob_0,prob_1 / 1,1,.1,.9 / 0,0,.3,.7": ["11 00", "11 01"],
    # No header names a role
    "sex,Survived,prediction_label,prediction_score / 0,1,1,.8 / 1,0,1,.7 / 1,0,0,.9": ["11 01 00", "01 11 10"],
    "label,bert / 1,1 / 0,1": ["11 01"],
    "label,mine / 1,.9 / 0,.2": ["11 00"],
    "a,b / 1,1 / 0,1": ["11 01", "11 10"],
    f"Survived,Label,Score / {ECHO}": ["11 " * 5 + "00 " * 4 + "01", "11 " * 6 + "00 " * 4],
    # What a single score means
    "label,score / 1,0.99 / 0,0.98": ["11 01"],
    "label,score / cat,0.9 / dog,0.1": ["01 10", "11 00"],
    "label,score / 1,0.3 / 0,-1.2": ["11 00", "10 00"],
    "label,logit / 1,0.9 / 0,0.2": ["11 01", "11 00"],
    "label,score / 1,92 / 0,12": ["11 00"],
    "label,pred / 1,92 / 0,12 / 0,3": ["11 00 00"],
    "label,bert,confidence / 1,1,.9 / 0,0,.8": ["11 00", "11 01"],
    "label,prob_0 / 1,.1 / 0,.8": ["11 00", "10 01"],
    "label,prob_benign / 1,.1 / 0,.8": ["11 00", "10 01"],
    # Which class is which
    "label,prob_a,prob_b / 1,.1,.9 / 0,.8,.2": ["11 00", "10 01"],
    "label,prob_0,prob_1 / dog,.1,.9 / cat,.8,.2": ["11 00", "01 10"],
    "label,prob_0,prob_1 / 2,.1,.9 / 1,.8,.2": ["11 00"],
    "label,pred / cat,0 / dog,1 / fox,1": ["00 11 21"],
    "label,pred / -1,0 / 1,1 / 1,0": ["00 11 10", "01 22 21"],
    "label,pred / -1,-1 / 0,1 / 1,1": ["00 12 22"],
    "label,pred / 1,0 / 2,1 / 3,2 / 1,0 / 2,1 / 3,1": ["00 11 22 00 11 21", "10 21 32 10 21 31"],
    "label,pred / None,None / Mild,None": ["11 01"],
    'label,pred / A,a / "b, it\'s",A': ["01 20"],
}


@pytest.mark.parametrize("rows", READ)
def test_a_file_with_one_reading_needs_no_option(rows):
    assert pairs_in(explained(table(rows))) == pairs(READ[rows])


@pytest.mark.parametrize("rows", OFFERED)
def test_each_reading_of_an_unclear_file_gets_a_command_that_gives_it(rows):
    assert offered(table(rows, "it's my data.csv")) == list(map(pairs, OFFERED[rows]))


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ("label,prob_yes,prob_no / yes,.9,.1 / yes,.2,.8", "--score-columns prob_yes,prob_no", "11 10"),
        ("label,prob_yes,prob_no / yes,.9,.1 / yes,.2,.8", "--classes yes,no", "00 01"),
        ("label,prob_yes,prob_no / yes,.9,.1 / yes,.2,.8", "--score-columns prob_no", "11 10"),
        ("label,a,b / 1,.9,.1 / 1,.8,.2", "--score-columns b,a", "11 11"),
        ("label,pred,score / 1,1,.9 / 0,1,.6 / 0,0,.1", "--threshold 0.7", "11 00 00"),
        ("label,logit / 1,.3 / 0,-1", "--threshold 0.5", "10 00"),
        ("label,pred / 0.5,0.5 / 1.5,0.5", "--classes 0.5,1.5", "00 10"),
        ("Y True,guess,pred / 1,0,1", "--target-column y_true --predicted-column GUESS", "10"),
    ],
)
def test_options_settle_what_they_name(rows, options, expected):
    assert pairs_in(explained(table(rows), *options.split())) == pairs(expected)


def test_an_option_that_does_not_fit_the_values_is_not_followed():
    assert offered(table("label,pred,pred_prob / 1,1,.99 / 0,0,.98"), "--threshold", "0.9") == [pairs("11 00")]
    assert offered(table("label,out / 1,.9 / 0,.2"), "--predicted-column", "out") == [pairs("11 00")]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("id,prediction,probability / a,0,.2 / b,1,.9", "seems to hold the targets"),
        ("0,1 / 1,1 / 0,0", "no header"),
        ("cat,dog / dog,dog / cat,cat", "no header"),
        ("Prediction,Reference,Freq / a,a,9 / b,a,1 / a,b,2 / b,b,7", "table of counts"),
        ("Actual,Predicted / 2.5,2.4 / 3.1,3.0", "2.5 is not a class number"),
        ("label,score / 0,.9 / 1,.8 / 2,.7", "more than two classes"),
        ("label,pred / cat,c / dog,d", "Spell the classes alike"),
        ("label,pred / 1,1 / -100,0 / 0,0", "row 3, column label: -100 is no class"),
        ("label,pred / \"['a', 'b']\",['a']", "is a list"),
        ("label,prob_cat,prob_dog / cat,.9,.1 / fox,.8,.2", "row 3, column label: `fox` has no score"),
        ("label,score_0,score_0,score_1 / 1,.1,.2,.7", "not one score for each class"),
    ],
)
def test_a_file_without_a_sound_reading_gets_no_command(rows, said):
    assert said in run("explain", table(rows), status=2)
    assert offered("data.csv") == []


TITLES = "label,label,Truth,y_true,class,pred,pred,pred_b,output,score,logit,confidence,prob_0,prob_1,p_yes,yes,no,n,,x"
CELLS = ["0|1", "0|1", "0|1|2", "1|2", "-1|1", "yes|no", "True|False", "cat|dog|None", ".1|.9|.5", ".6|.9", "-2.5|0|77"]
CELLS += ["0|1|", ".2|inf|nan", "[0 1]|[1 0]", "[.2 .8]|[2 2]|[1]"]


def test_whatever_is_offered_for_a_random_file_is_then_read_as_offered():
    draw, offers = random.Random(0), 0
    for _ in range(300):
        titles = draw.choices(TITLES.split(","), k=draw.randint(2, 5))
        kinds = [draw.choice(CELLS[: draw.choice([2, 11, None])]).split("|") for _ in titles]
        rows = [titles, *([draw.choice(kind) for kind in kinds] for _ in range(draw.choice([1, 4, 12])))]
        path = table(" / ".join(map(",".join, rows)))
        given = [{"target": titles[0]}, {"predicted": titles[1]}, {"scores": (titles[1],)}, {"threshold": 0.7}]
        given += [{"classes": ("no", "yes")}, {"score_class": "1"}, *[{}] * 6]
        try:
            file_samples(path, Choices(**draw.choice(given) | draw.choice(given)))
        except ParityError as refusal:
            for choices, samples in getattr(refusal, "offers", []):
                again = file_samples(path, choices)
                assert np.array_equal([again.targets, again.predicted], [samples.targets, samples.predicted]), rows
                offers += 1
    assert offers > 30


def npz(y_true, y_pred):
    np.savez("data.npz", y_true=y_true, y_pred=y_pred, class_names=["a", "b", "c", "d", "e"], epoch=3)
    return "data.npz"


@pytest.mark.parametrize(
    ("y_true", "y_pred", "expected"),
    [
        ([[0, 1, 2], [2, 2, 0]], [[0, 0, 2], [2, 1, 1]], "00 10 22 22 21 01"),
        ([[0.0, 1.0], [1.0, 1.0]], [[0.0, 0.0], [1.0, 0.0]], "00 10 11 10"),
        ([[[0, 1], [2, 2]]], [[[0, 0], [2, 1]]], "00 10 22 21"),
        ([[0, 1, 0], [0, 0, 1]], [[0, 1, 0], [1, 0, 0]], "11 20"),
        ([[0.1, 0.9], [0.8, 0.2]], [1, 1], "11 01"),
        ([1, 0], [[0, 5], [2, 2]], "11 00"),
        ([[1, 0, 0]], [[[0.1, 0.9], [0.8, 0.2], [0.3, 0.7]]], "11 00 01"),
    ],
)
def test_arrays_are_label_maps_one_hot_rows_or_scores(y_true, y_pred, expected):
    assert pairs_in(explained(npz(y_true, y_pred))) == pairs(expected)


@pytest.mark.parametrize(
    ("y_true", "y_pred", "expected"),
    [
        ([[0, 1], [1, 0]], [[1, 1], [1, 0]], ["01 11 11 00", "10 00"]),
        ([[1, 1], [0, 1]], [[0.9, 0.2], [0.1, 0.8]], ["11 10 00 11"]),
        ([2, 0], [[2, 0, 1], [0, 1, 2]], ["20 02"]),
    ],
)
def test_unclear_arrays_get_a_command_for_each_reading(y_true, y_pred, expected):
    assert offered(npz(y_true, y_pred)) == list(map(pairs, expected))


@pytest.mark.parametrize(
    ("predicted", "targets"),
    [
        ("[1 0 1]", "[1 1 1]"),
        ("1 0 1", "1;1;1"),
        ("[1. 0. 1.]", "[ True  True  True]"),
        ("array([1, 0, 1], dtype=int8)", "c(1, 1, 1)"),
        ("['b c' 'a' 'b c']", "['b c', \"b c\", b c]"),
    ],
)
def test_lists_can_be_pasted(predicted, targets):
    assert pairs_in(explained("--predicted", predicted, "--targets", targets)) == pairs("11 10 11")


def test_an_unclear_list_is_refused():
    assert "one label or several" in run("explain", "--predicted", "hot dog", "--targets", "hot dog", status=2)
    assert "lists within a list" in run("explain", "--predicted", "[[1,0],[0,1]]", "--targets", "0,1", status=2)
    assert offered("--predicted", "-1,0,1", "--targets", "-1,1,1") == [pairs("00 21 22")]
