"""General solvers on the exact encoding of the ts-DMAGs, each as a process of its own.

    python benchmarks/peers.py clingo N TAU [MODELS]   enumerate silently, and print how many there were
    python benchmarks/peers.py ganak FILE              count the projected models of `tsenum encode`'s output

clingo gets the rules of `encodings/README.md` as an answer set program. That suits it better than the CNF:
every auxiliary atom is then determined by the choices, so it needs no projection.
"""

import sys

# A vertex is (series, lag). Relations between two vertices are kept once, with the later one at lag 0.
RULES = """
series(1..n). lag(0..tau). past(tau+1..2*tau).
slot(I,D,J) :- series(I), lag(D), series(J), D > 0.
slot(I,0,J) :- series(I), series(J), I < J.
{ dir(I,D,J); bi(I,D,J); dir(J,0,I) : D = 0 } 1 :- slot(I,D,J).
linked(I,D,J) :- slot(I,D,J), dir(I,D,J).
linked(I,D,J) :- slot(I,D,J), bi(I,D,J).
linked(I,0,J) :- slot(I,0,J), dir(J,0,I).

anc(I,D,J) :- dir(I,D,J).
anc(I,D+E,J) :- anc(I,D,Q), dir(Q,E,J), D+E <= tau.
:- anc(I,0,I).
:- bi(I,D,J), anc(I,D,J).
:- bi(I,0,J), anc(J,0,I).

trek(I,0,I) :- series(I).
trek(I,D,J) :- bi(I,D,J).
trek(J,-D,I) :- trek(I,D,J).
trek(I,D+E,J) :- trek(I,D,Q), dir(Q,E,J), D+E <= tau.

% up(A,S,Y,P): a trek into window vertex (A,S) leaves the window at once and ends at the past vertex (Y,P).
up(A,S,Y,P) :- lag(S), dir(X,E,A), past(S+E), past(P), trek(Y,P-S-E,X).
up(A,S,X,S+E) :- lag(S), bi(X,E,A), past(S+E).
up(A,S,Y,P) :- lag(S), bi(X,E,A), past(S+E), past(P), anc(X,S+E-P,Y).
conf((A,S),(B,R)) :- up(A,S,Y,R+E), dir(Y,E,B), lag(R), (A,S) != (B,R).
conf((I,S+D),(J,S)) :- bi(I,D,J), lag(S), lag(S+D).
conf(V,U) :- conf(U,V).
into(U,V) :- conf(U,V).
into((I,S+D),(J,S)) :- dir(I,D,J), lag(S), lag(S+D).

gap((I,D),(J,0)) :- slot(I,D,J), not linked(I,D,J).
usable(U,(J,0),(W,S)) :- gap(U,(J,0)), anc(W,S,J), (W,S) != U.
usable((I,D),V,(W,D+S)) :- gap((I,D),V), anc(W,S,I), lag(D+S), (W,D+S) != V.
reached(U,V,W) :- usable(U,V,W), into(V,W).
reached(U,V,W) :- usable(U,V,W), reached(U,V,X), conf(X,W).
:- reached(U,V,W), into(U,W).
:- gap(U,V), conf(U,V).
"""


def clingo_count(n, tau, models="0"):
    import clingo

    control = clingo.Control([models, "-c", f"n={n}", "-c", f"tau={tau}", "--warn=none"])
    control.add("base", [], RULES)
    control.ground([("base", [])])
    control.solve()
    return int(control.statistics["summary"]["models"]["enumerated"])


def ganak_count(path):
    import pyganak

    counter = pyganak.Counter()
    with open(path) as file:
        for line in file:
            if line.startswith("c p show"):
                projection = [int(word) for word in line.split()[3:-1]]
            elif line[0] not in "cp":
                counter.add_clause([int(word) for word in line.split()[:-1]])
    counter.set_sampling_set(projection)
    return counter.count()


if __name__ == "__main__":
    print({"clingo": clingo_count, "ganak": ganak_count}[sys.argv[1]](*sys.argv[2:]))
