(** * Polynomials in the dot product *)

(** In dimension n, a point is a vector of which the first n entries count. *)
Definition dot (n : nat) (x z : nat -> R) : R := sum n (fun i => x i * z i).

Fixpoint horner (coefficients : list R) (t : R) : R :=
  match coefficients with [] => 0 | c :: rest => c + t * horner rest t end.

Lemma psd_times_dot m K n p : psd m K -> psd m (fun i j => dot n (p i) (p j) * K i j).
Proof.
  intros HK. induction n as [|n IH].
  - apply psd_ext with (fun _ _ => 0); [intros; unfold dot; simpl; ring | apply psd_constant; lra].
  - eapply psd_ext; [|exact (psd_plus _ _ _ IH (psd_rescaled m K (fun i => p i n) HK))].
    intros; unfold dot; simpl; ring.
Qed.

Lemma valid_horner coefficients n domain k :
  Forall (fun c => 0 <= c) coefficients ->
  (forall x z, k x z = horner coefficients (dot n x z)) -> valid_kernel domain k.
Proof.
  intros Hc E m p _. apply psd_ext with (fun i j => horner coefficients (dot n (p i) (p j))).
  - intros; apply E.
  - clear E. induction Hc as [|c rest Hc _ IH]; simpl; [apply psd_constant; lra|].
    apply psd_plus; [now apply psd_constant | now apply psd_times_dot].
Qed.
