(** * A sum of d f(x) f(z), with every weight d >= 0, has positive semidefinite Gram matrices *)

Fixpoint squares {X} (terms : list (R * (X -> R))) (x z : X) : R :=
  match terms with [] => 0 | (d, f) :: rest => f x * f z * d + squares rest x z end.

Lemma psd_squares {X} (terms : list (R * (X -> R))) n p :
  Forall (fun term => 0 <= fst term) terms -> psd n (gram (squares terms) p).
Proof.
  unfold gram. induction 1 as [|[d f] rest Hd _ IH]; simpl; [apply psd_constant; lra|].
  apply psd_plus; [|exact IH]. apply (psd_rescaled n _ (fun i => f (p i))), psd_constant, Hd.
Qed.

Lemma valid_squares {X} (terms : list (R * (X -> R))) (domain : X -> Prop) k :
  Forall (fun term => 0 <= fst term) terms ->
  (forall x z, domain x -> domain z -> k x z = squares terms x z) -> valid_kernel domain k.
Proof.
  intros Hweights E n p Hp. apply psd_ext with (gram (squares terms) p); [|now apply psd_squares].
  intros; apply E; auto.
Qed.
